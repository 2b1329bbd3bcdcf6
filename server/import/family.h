// The formats of one kind of tool, with all that is particular to them: which of their files make a
// run, and what those say together. The rest of this folder names no family. To add one, see
// docs/contributing.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/catalog/declarations.h"
#include "server/import/format.h"
#include "server/import/parse/table_layout.h"
#include "server/import/select/file_set.h"
#include "server/import/select/run_folders.h"
#include "signatures/signature_row.h"

namespace fabscope {

// Each hook does nothing unless it is overridden. Those that choose run in the order given here,
// each for all families in turn, and see the files of every family. An error refuses the upload.
class Family {
 public:
  struct Description {
    // Stable; it is stored with each run.
    std::string_view id;
    // Raise it with every change that gives other stored results for the same files. Servers then
    // read the family's runs again.
    int32_t revision = 1;
    // The first that recognises a file has it.
    std::vector<const Format*> formats;
    SignatureRows signatures;
    // Null if it has no tables or metrics of its own.
    const catalog::Section* section = nullptr;
  };

  explicit Family(Description description) : about_(std::move(description)) {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  const Description& about() const { return about_; }

  // The role that its tools give a file of this name. For files that have no content to go by.
  virtual std::optional<FileRole> RoleByName(std::string_view /*name*/) const {
    return std::nullopt;
  }

  // Before the run's folder is found.
  virtual absl::Status ApplyOptions(const v1::ArrayOptions& /*options*/,
                                    std::vector<InputFile>& /*files*/) const {
    return absl::OkStatus();
  }
  // Moves the files of one run that lie in several folders into one of them.
  virtual void JoinFolders(std::vector<RunFolder>& /*folders*/) const {}
  // Asked if no folder has an index, a summary or a trace.
  virtual bool LetsCompanionsMakeARun(const std::vector<InputFile>& /*files*/) const {
    return true;
  }
  // Adds files to the run that the generic rules left out. Copies are marked after this.
  virtual void Gather(std::vector<InputFile>& /*files*/, const RunFolder& /*run*/) const {}
  // Settles the verdicts.
  virtual absl::Status Choose(std::vector<InputFile>& /*files*/, const RunFolder& /*run*/) const {
    return absl::OkStatus();
  }
  // Whether `file` could be the one that an index of this family lists as `name`.
  virtual bool CouldBeNamed(const InputFile& /*file*/, std::string_view /*name*/) const {
    return true;
  }

  // Joins up what the separate files said, once all are read. Called for every import.
  virtual absl::Status Finish(Import& /*import*/) const { return absl::OkStatus(); }

  // For messages; each may be empty. The first two are asked of its own files that make no run: a
  // phrase for a list of files, and what follows the file's name if it is the only one.
  virtual std::string_view WhyUnused(const InputFile& /*file*/) const { return ""; }
  virtual std::string_view WhyNoRunAlone(const InputFile& /*file*/) const { return ""; }
  // Sentences on how to get its files.
  virtual std::string_view HowToCapture() const { return ""; }

 private:
  Description about_;
};

// families.cc lists those that are built in.
std::vector<const Family*> BuiltInFamilies();

// Adds one, or replaces the one with its id. Call it before any other thread runs. It must stay.
void AddFamily(const Family& family);

std::span<const Family* const> Families();
const Family& FamilyOf(const Format& format);

struct Recognised {
  // Null if the file is of no known format.
  const Format* format = nullptr;
  Identity identity;
  TableLayout layout;
};

Recognised Recognise(std::string_view path, std::string_view head);

}  // namespace fabscope

// What an importer is. Each belongs to a family; see family.h.
#pragma once

#include <any>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

namespace fabscope {

class Import;

// The part that a file plays in a run.
enum class FileRole : uint8_t {
  // Lists the other files of a run.
  kIndex,
  // Holds the vendor's tables.
  kSummary,
  kTrace,
  // Holds figures, but tools leave copies all over a build folder, so it does not mark a run.
  kCompanion,
  // Describes the settings or the build; no run by itself.
  kContext,
  // Known, but there is no way to read it.
  kUnsupported,
};

// Such a file joins a run from any folder.
inline bool IsSidecar(FileRole role) {
  return role == FileRole::kCompanion || role == FileRole::kContext;
}

// When a file is read. Each stage may use what earlier ones found.
enum class ReadStage : uint8_t {
  kIndex,
  kBuild,
  kDevice,
  kLabels,
  kSummary,
  kHost,
  kArray,
  kLast,
  kForeign
};

// Clients send at least this much of a file when they ask whether to upload it.
inline constexpr size_t kMinHeadBytes = 4096;

// The start of a file.
struct FileHead {
  // What both the upload plan and the import see, so that they agree.
  std::string_view start() const { return bytes.substr(0, kMinHeadBytes); }

  std::string_view path;
  // Without a byte order mark.
  std::string_view bytes;
  // The first cell of the first line that is not blank.
  std::string title;
  // Other rows stood above these bytes, so the title may be a mere quotation.
  bool follows_other_rows = false;
};

struct ListedFile {
  // As written.
  std::string name;
  // The role that it should have; nothing if no importer knows its type.
  std::optional<FileRole> role;
  // The tool opens it whether or not it has anything to record.
  bool may_be_empty = false;
  // Why it cannot be read, if it is unsupported.
  std::string_view problem;
};

// What the start of a file says about the run that it belongs to. Most of it is optional.
struct Identity {
  // What only the file's own family needs; the default for another family's file.
  template <typename Details>
  Details DetailsAs() const {
    const auto* own = std::any_cast<Details>(&details);
    return own != nullptr ? *own : Details();
  }

  FileRole role = FileRole::kTrace;
  ReadStage stage = ReadStage::kHost;
  // Tells the kinds of file apart that have one format and stage, and orders their reading.
  int32_t variant = 0;
  // Of files with one format and slot, a run has only one. Empty if it may have several.
  std::string slot;
  // Files of one format with the same series are parts of one trace, and are read together.
  std::string series;
  int64_t part = 0;
  // Equal for copies, however they were saved. If it is empty, the file's start stands for it.
  std::string fingerprint;
  // Of an index.
  std::vector<ListedFile> listed;
  // Why an unsupported file cannot be read, and what to do.
  std::string problem;
  std::any details;
};

struct Format {
  // Stable; clients see it.
  std::string_view id;
  // For people, such as "profile summary".
  std::string_view title;
  // Nothing if the file is of another format. May be given as little as kMinHeadBytes.
  std::optional<Identity> (*recognise)(const FileHead& head) = nullptr;
  // Reads one file, or the parts of a series in order. Damage is counted and passed over. An
  // UNREADABLE_FILE error gives up the file only; any other error ends the import. Null if no file
  // of the format is read by itself.
  absl::Status (*read)(Import& import, std::span<const size_t> files) = nullptr;
  // It goes by a name, by a phrase anywhere or by statistics, so all other formats are tried first.
  bool is_last_resort = false;
  // Its lines are cells between commas, so a spreadsheet may have saved it in another layout.
  bool is_table = false;
  // Too large to send for merely lying in the run's folder.
  bool only_if_named = false;
  // A file with the same content is a repeat that counts too, not a copy.
  bool adds_up = false;
  // Build tools leave such files all over a tree, so one marks a run only where no other does.
  bool is_common_in_trees = false;
};

}  // namespace fabscope

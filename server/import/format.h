// What an importer is. To add a format, define a Format in a file of its own, declare it in its
// folder's formats.h, list it in formats.cc, and give it a signature in signatures/built_in.cc.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "fabscope/v1/trace.pb.h"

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
  // A profiling file that some program saved in another form.
  kResaved,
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

// What wrote a trace.
enum class Origin : uint8_t {
  kVendor,
  // Build tools leave such files all over a tree, so one marks a run only where no vendor's does.
  kOtherTool,
  // As above, and beside a vendor's trace it is taken for a copy of that.
  kExport,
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
};

struct ListedFile {
  // As written.
  std::string name;
  // The role that it should have; nothing if no importer knows its type.
  std::optional<FileRole> role;
};

// The end is exclusive.
struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;

  friend auto operator<=>(const AddressRange&, const AddressRange&) = default;
};

// What the start of a file says about the run that it belongs to. Most of it is optional.
struct Identity {
  FileRole role = FileRole::kTrace;
  ReadStage stage = ReadStage::kHost;
  Origin origin = Origin::kVendor;
  // Of files with one format and slot, a run has only one. Empty if it may have several.
  std::string slot;
  // Files of one format with the same series are parts of one trace, and are read together.
  std::string series;
  int64_t part = 0;
  v1::Layer layer = v1::LAYER_UNSPECIFIED;
  std::optional<int64_t> process_id;
  // When it was written, in UTC and by the local clock. A file may give either or both.
  std::optional<int64_t> epoch_ms;
  std::optional<int64_t> local_ms;
  // How long before those times the run began, if that is known.
  std::optional<int64_t> lead_ms;
  // Of an index.
  std::vector<ListedFile> listed;
  // Of an index: it lists every file of the run that has no process id.
  bool lists_all = false;
  // Of a format that has a text form and another.
  bool is_text = false;
  // A file with the same content is a repeat that counts too, not a copy.
  bool adds_up = false;
  // Too large to send for merely lying in the run's folder.
  bool only_if_named = false;
  // Of a program: where its code is. Of a profile: what it may cover.
  std::vector<AddressRange> code;
  // Of a resaved file: the original is a sidecar.
  bool was_sidecar = false;
  // Why an unsupported or resaved file cannot be read, and what to do.
  std::string problem;
};

struct Format {
  // Stable; clients see it.
  std::string_view id;
  // For people, such as "profile summary".
  std::string_view title;
  // Nothing if the file is of another format. May be given as little as kMinHeadBytes.
  std::optional<Identity> (*recognise)(const FileHead& head);
  // Reads one file, or the parts of a series in order. Damage is counted and passed over. An
  // UNREADABLE_FILE error gives up the file only; any other error ends the import. Null if no file
  // of the format is read by itself.
  absl::Status (*read)(Import& import, std::span<const size_t> files);
};

struct Recognised {
  // Null if the file is of no known format.
  const Format* format = nullptr;
  Identity identity;
};

std::span<const Format* const> AllFormats();

Recognised Recognise(std::string_view path, std::string_view head);

}  // namespace fabscope

// An import in progress: what the readers of all formats share.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <typeindex>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include "server/import/parse/json.h"
#include "server/import/parse/line_reader.h"
#include "server/import/select/file_set.h"
#include "server/import/spans/trace_builder.h"
#include "server/model/diagnostic_kinds.h"
#include "server/model/files.h"

namespace fabscope {

class Import {
 public:
  // All must outlive the import.
  Import(const FileSet& set, FileSource& source, SpanSink& sink, const Limits& limits,
         const v1::ArrayOptions& options)
      : set_(set),
        source_(source),
        limits_(limits),
        options_(options),
        trace_(profile_, sink, limits) {}

  const FileSet& set() const { return set_; }
  const InputFile& file(size_t index) const { return set_.files[index]; }
  const Limits& limits() const { return limits_; }
  const v1::ArrayOptions& options() const { return options_; }
  Profile& profile() { return profile_; }
  v1::Environment& environment() { return *profile_.mutable_environment(); }
  TraceBuilder& trace() { return trace_; }
  Diagnostics& diagnostics() { return diagnostics_; }

  // What the readers of one family gather for its Finish. It is made at the first call.
  template <typename Gathered>
  Gathered& Shared() {
    std::any& held = shared_[typeid(Gathered)];
    return held.has_value() ? std::any_cast<Gathered&>(held) : held.emplace<Gathered>();
  }

  // Text comes as its tool wrote it, however it was saved since.
  std::unique_ptr<ByteStream> Bytes(size_t index);
  LineReader Lines(size_t index) { return {Bytes(index), file(index).path, limits_}; }

  int64_t Size(size_t index) const { return source_.Size(index); }
  absl::StatusOr<std::string> Head(size_t index) { return source_.Head(index); }

  // For files that cannot be streamed. The second is for text, and drops a byte order mark.
  absl::StatusOr<std::string> ReadBytes(size_t index, int64_t Limits::* limit);
  absl::StatusOr<std::string> ReadWhole(size_t index);

  // Hands `take` the file's one document, or each of the objects between its <ENTRY> and </ENTRY>
  // lines.
  absl::Status WithJson(size_t index, const std::function<void(const Json&)>& take);
  absl::Status WithJsonEntries(size_t index, const std::function<void(const Json&)>& take);

  // Notes that a file ends early, which marks the run as aborted. `where` completes "the file
  // ends".
  void MarkCutOff(const Place& place, std::string_view where);

  // The UNREADABLE_FILE error for a file that ends too early to give anything. If other files make
  // a run, and this one is more than context, the run is aborted.
  absl::Status GiveUpCutFile(size_t index, std::string_view where);
  bool has_given_up_cut_file() const { return has_given_up_cut_file_; }

  // Notes that another trace follows in the same file, and is not read.
  void MarkJoined(const Place& place);

  // Counts a span that never ends, and marks its track as incomplete.
  void DropUnendedSpan(const Place& place, TrackId track, NameId name);

  // Corrects what the run's list of files says became of one.
  void SetUse(size_t index, v1::FileUse use);

  // The error for a trace with more open spans than the limit.
  absl::Status RefuseOpenSpans(const Place& place) const;

  // Adds a table of the vendor's. An id that is taken gets a number.
  absl::Status AddReportedTable(v1::Table table);

  // Says when the run began, unless that is known.
  void SetStartTime(int64_t epoch_ms);

  // Says what the run ran on, unless that is known.
  void SetTarget(v1::Target target);

  // Adds a kernel to those that the design is known to hold.
  void AddKernel(std::string_view name);

  // The build of this xclbin, added if it is new.
  v1::Build& Build(std::string_view xclbin);

 private:
  const FileSet& set_;
  FileSource& source_;
  const Limits& limits_;
  const v1::ArrayOptions& options_;
  Profile profile_;
  TraceBuilder trace_;
  Diagnostics diagnostics_{*profile_.mutable_diagnostics()};
  bool has_given_up_cut_file_ = false;
  int64_t reported_cells_ = 0;
  absl::flat_hash_map<std::string, int> table_ids_;
  absl::flat_hash_set<std::string> kernels_;
  std::map<std::type_index, std::any> shared_;
};

// Sets `field` unless it has a value: the first file to say something is the most trusted.
void SetIfEmpty(std::string& field, std::string_view bytes);

}  // namespace fabscope

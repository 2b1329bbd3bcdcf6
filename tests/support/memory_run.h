// Imports files in memory, by the same steps as the server.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "fabscope/stored/v1/slices.pb.h"
#include "fabscope/v1/summary.pb.h"
#include "present/table.h"
#include "server/analysis/timeline/timeline.h"
#include "server/model/files.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope::testing {

// Content by path.
using Files = std::map<std::string, std::string>;

// Every file right in a folder.
Files ReadFolder(const std::string& folder);

struct NamedSpan {
  std::string name;
  int64_t start = 0;
  int64_t end = 0;

  friend auto operator<=>(const NamedSpan&, const NamedSpan&) = default;
  friend std::ostream& operator<<(std::ostream& out, const NamedSpan& span) {
    return out << span.name << '[' << span.start << ',' << span.end << ']';
  }
};

// Stretches are pieces in columns where they can be, as the CLI's are, or else text alone.
enum class Stretches : uint8_t { kInColumns, kAsText };

class MemoryRun : public SpanSink, public TraceReader {
 public:
  // Streams hand out `stretch_bytes` at a time.
  explicit MemoryRun(const Files& files, const Limits& limits = {}, size_t stretch_bytes = 1 << 20,
                     const v1::ArrayOptions& options = {},
                     Stretches stretches = Stretches::kInColumns);

  absl::Status WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) override;
  const Profile& profile() const override { return profile_; }
  absl::StatusOr<SpanColumns> ReadChunk(ChunkKind kind, int32_t number) const override;

  const absl::Status& status() const { return status_; }
  const Pyramid& pyramid() const { return pyramid_; }
  int64_t chunks_read() const { return chunks_read_; }

  // With corrected times, by start, from the tracks whose path contains `track`.
  std::vector<NamedSpan> Spans(const std::string& track = "") const;

  // Counts by code.
  std::map<std::string, int64_t> Diagnostics() const;
  // "file:line: message" of the first with this code.
  std::string Message(const std::string& code) const;

  v1::Summary Summary(const v1::GetSummaryRequest& request = {}) const;
  absl::StatusOr<v1::Timeline> Timeline(const v1::GetTimelineRequest& request = {}) const;
  const Tables& traced() const { return traced_; }
  const Tables& reported() const { return profile_.reported_tables(); }

  // NaN if there is none.
  double Metric(const std::string& name, const std::string& subject, v1::Source source) const;

 private:
  absl::Status Ingest(FileSource& source, const Limits& limits, const v1::ArrayOptions& options);

  Profile profile_;
  std::array<std::vector<std::string>, 4> chunks_;
  mutable std::atomic<int64_t> chunks_read_ = 0;
  Pyramid pyramid_;
  Tables traced_;
  stored::v1::Slices slices_;
  mutable Cache cache_{Limits().cache_bytes};
  absl::Status status_;
};

// The number in `column` of the first row that has `key` in any cell. NaN if there is none.
double Figure(const Tables& tables, std::string_view table, std::string_view key,
              std::string_view column);

}  // namespace fabscope::testing

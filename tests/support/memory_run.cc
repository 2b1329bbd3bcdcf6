#include "tests/support/memory_run.h"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/pieces.h"
#include "base/status.h"
#include "server/analysis/stalls/trace_review.h"
#include "server/analysis/summary/metrics.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/analysis/summary/summary.h"
#include "server/analysis/summary/trace_tables.h"
#include "server/analysis/trace/clock_fit.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/import/importer.h"
#include "server/model/chunk_codec.h"
#include "tests/support/bundle.h"

namespace fabscope::testing {
namespace {

class MemoryStream : public ByteStream {
 public:
  MemoryStream(std::string_view content, size_t stretch_bytes, Stretches stretches)
      : rest_(content), stretch_bytes_(stretch_bytes), stretches_(stretches) {}

  // A copy, so that a reader which keeps a stretch too long reads the wrong bytes.
  absl::StatusOr<std::string_view> Next() override {
    stretch_ = {.bytes = std::string(rest_.substr(0, stretch_bytes_))};
    rest_.remove_prefix(stretch_.bytes.size());
    // Each piece takes some time to set up, and a few bytes make no table.
    constexpr size_t kFewestBytesInColumns = 100;
    if (stretches_ == Stretches::kInColumns && stretch_.bytes.size() >= kFewestBytesInColumns) {
      const std::optional<std::string> piece = EncodeColumns(stretch_.bytes);
      if (piece && !DecodeColumns(*piece, stretch_)) std::abort();
    }
    return std::string_view(stretch_.bytes);
  }

  const columns::LineTable* table() const override { return stretch_.table_or_null(); }

 private:
  std::string_view rest_;
  size_t stretch_bytes_;
  Stretches stretches_;
  DecodedPiece stretch_;
};

class MemoryFiles : public FileSource {
 public:
  MemoryFiles(const Files& files, size_t stretch_bytes, Stretches stretches)
      : files_(files.begin(), files.end()), stretch_bytes_(stretch_bytes), stretches_(stretches) {}

  size_t file_count() const override { return files_.size(); }
  const std::string& Path(size_t file) const override { return files_[file].first; }
  int64_t Size(size_t file) const override { return std::ssize(files_[file].second); }
  absl::StatusOr<std::string> Head(size_t file) override {
    return files_[file].second.substr(0, 2 << 20);
  }
  std::unique_ptr<ByteStream> Open(size_t file) override {
    return std::make_unique<MemoryStream>(files_[file].second, stretch_bytes_, stretches_);
  }

 private:
  std::vector<std::pair<std::string, std::string>> files_;
  size_t stretch_bytes_;
  Stretches stretches_;
};

}  // namespace

Files ReadFolder(const std::string& folder) {
  Files files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    files[entry.path().filename()] =
        (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
  }
  return files;
}

MemoryRun::MemoryRun(const Files& files, const Limits& limits, size_t stretch_bytes,
                     const v1::ArrayOptions& options, Stretches stretches) {
  SaveAsSeeds(files, options);
  MemoryFiles source(files, stretch_bytes, stretches);
  status_.Update(Ingest(source, limits, options));
}

absl::Status MemoryRun::Ingest(FileSource& source, const Limits& limits,
                               const v1::ArrayOptions& options) {
  ASSIGN_OR_RETURN(profile_, ImportFiles(source, *this, limits, options));
  RETURN_IF_ERROR(CorrectDeviceClocks(*this, profile_));
  RETURN_IF_ERROR(stalls::ReviewArrayTrace(*this, profile_));
  ASSIGN_OR_RETURN(traced_, ComputeWholeRun(*this, slices_));
  QualifyReportedTables(traced_, profile_);
  ASSIGN_OR_RETURN(pyramid_, BuildPyramid(*this, *this));
  return absl::OkStatus();
}

absl::Status MemoryRun::WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) {
  const std::string chunk = EncodeChunk(spans);
  SaveChunkAsSeed(chunk);
  chunks_.at(static_cast<size_t>(kind)).resize(number + 1, chunk);
  return absl::OkStatus();
}

absl::StatusOr<SpanColumns> MemoryRun::ReadChunk(ChunkKind kind, int32_t number) const {
  ++chunks_read_;
  return DecodeChunk(chunks_.at(static_cast<size_t>(kind)).at(number));
}

std::vector<NamedSpan> MemoryRun::Spans(const std::string& track) const {
  v1::SpanFilter filter;
  filter.add_tracks(track);
  const Selection selection = Selection::Of(profile_, {}, filter).value();
  std::vector<NamedSpan> spans;
  for (SpanCursor cursor(*this, selection); cursor.Next();) {
    spans.push_back({profile_.names(cursor.span().name), cursor.span().start, cursor.span().end()});
  }
  std::ranges::sort(
      spans, {}, [](const NamedSpan& span) { return std::tie(span.start, span.end, span.name); });
  return spans;
}

std::map<std::string, int64_t> MemoryRun::Diagnostics() const {
  std::map<std::string, int64_t> counts;
  for (const v1::Diagnostic& found : profile_.diagnostics()) counts[found.code()] += found.count();
  return counts;
}

std::string MemoryRun::Message(const std::string& code) const {
  const auto found = std::ranges::find(profile_.diagnostics(), code, &v1::Diagnostic::code);
  return found == profile_.diagnostics().end()
             ? ""
             : fmt::format("{}:{}: {}", found->file(), found->line(), found->message());
}

v1::Summary MemoryRun::Summary(const v1::GetSummaryRequest& request) const {
  return Summarize(*this, traced_, request, &slices_).value();
}

absl::StatusOr<v1::Timeline> MemoryRun::Timeline(const v1::GetTimelineRequest& request) const {
  const TimelineSource source{*this, pyramid_, cache_};
  ASSIGN_OR_RETURN(const TimelinePlan plan, TimelinePlan::Make(source, request));
  return DrawTimeline(source, plan);
}

double MemoryRun::Metric(const std::string& name, const std::string& subject,
                         v1::Source source) const {
  for (const v1::Metric& metric : DeriveMetrics(profile_, traced_)) {
    if (metric.name() == name && metric.subject() == subject && metric.source() == source)
      return metric.value();
  }
  return NAN;
}

double Figure(const Tables& tables, std::string_view table, std::string_view key,
              std::string_view column) {
  for (const RowView row : RowsOf(tables, table)) {
    for (const v1::Column& candidate : FindTable(tables, table)->columns()) {
      if (row.Text(candidate.id()) == key) return row.Number(column).value_or(NAN);
    }
  }
  return NAN;
}

}  // namespace fabscope::testing

#include "server/import/xrt/runtime_transfers.h"

#include <cmath>

#include "server/catalog/capture_advice.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope::xrt {
namespace {

// A native trace has no sizes, but the summary lists the longest transfers with their starts.
std::optional<RowView> ReportedTwin(const Profile& profile, bool is_read, double start_ms) {
  // The summary has six digits, and takes its time a few microseconds before the trace does.
  const double tolerance_ms = 0.01 + 1e-5 * start_ms;
  std::optional<RowView> twin;
  for (const std::string_view id : {is_read ? table_id::kTopReads : table_id::kTopWrites,
                                    is_read ? table_id::kTopReads2 : table_id::kTopWrites2}) {
    for (const RowView row : RowsOf(profile.reported_tables(), id)) {
      const double distance = std::abs(row.Number(column_id::kStartMs).value_or(NAN) - start_ms);
      if (!(distance <= tolerance_ms)) continue;
      if (twin) return std::nullopt;
      twin = row;
    }
  }
  return twin;
}

}  // namespace

RuntimeTransfers::RuntimeTransfers(Import& import, std::string_view path)
    : import_(import),
      path_(path),
      is_continuous_(RunHadSetting(import.profile(), {.key = "continuous_trace"})),
      table_(MakeTable(table_id::kRuntimeTransfers, "Transfers of XRT's own trace buffer",
                       v1::SOURCE_REPORTED,
                       {{column_id::kDirection, "Direction"},
                        {column_id::kStartMs, "Start", "ms"},
                        {column_id::kSizeKb, "Size", "KB"},
                        {column_id::kDurationMs, "Duration", "ms"}})) {}

void RuntimeTransfers::SeeStart(const Span& call) {
  if (call.Is(kLoadsDesign)) ++open_loads_;
  if (open_loads_ == 0 && own_buffers_ == 0) return;
  const std::string& function = import_.profile().names(call.name);
  if (open_loads_ > 0 && function == "xrt::bo::bo") has_new_buffer_in_load_ = true;
  if (function == "xrt::bo::sync") return;
  follows_map_ = function == "xrt::bo::map";
  if (follows_map_) {
    unread_map_ = call.start;
  } else {
    ReleaseHeldReads(0);
  }
}

void RuntimeTransfers::Add(TrackId track, const Span& span) {
  if (span.Is(kLoadsDesign) && --open_loads_ == 0) has_new_buffer_in_load_ = false;
  const v1::Track& described = import_.trace().track(track);
  if (described.role() != v1::TRACK_ROLE_HOST_TRANSFER) return import_.trace().Add(track, span);

  const bool is_read = described.activity() == v1::ACTIVITY_READ;
  const bool was_mapped = std::exchange(follows_map_, false);
  if (!is_read && std::exchange(has_new_buffer_in_load_, false)) {
    ++own_buffers_;
    AddAsOwn({track, span});
  } else if (is_read && IsDraining(span)) {
    ReleaseHeldReads(0);
    AddAsOwn({track, span});
    drained_track_ = track;
  } else if (is_read && was_mapped) {
    held_reads_.push_back({track, span});
    ReleaseHeldReads(own_buffers_);
  } else {
    ReleaseHeldReads(0);
    import_.trace().Add(track, span);
  }
}

// The program's own calls may come between, from another thread.
bool RuntimeTransfers::IsDraining(const Span& read) {
  constexpr int64_t kLongestGapNs = 1'000'000;
  const std::optional<int64_t> map = std::exchange(unread_map_, std::nullopt);
  return is_continuous_ && own_buffers_ > 0 && map && read.start >= *map &&
         read.start - *map <= kLongestGapNs;
}

void RuntimeTransfers::ReleaseHeldReads(size_t kept) {
  for (; held_reads_.size() > kept; held_reads_.pop_front())
    import_.trace().Add(held_reads_.front().track, held_reads_.front().span);
}

void RuntimeTransfers::AddAsOwn(const Transfer& transfer) {
  const bool is_read = import_.trace().track(transfer.track).activity() == v1::ACTIVITY_READ;
  v1::Track own;
  own.add_path("Native API Host Trace");
  own.add_path("XRT's own trace buffer");
  own.set_layer(v1::LAYER_NATIVE);
  import_.trace().Add(import_.trace().Track(std::move(own)), transfer.span);
  import_.diagnostics().Count(kRuntimeTransfers, {path_},
                              "XRT moved its own trace buffer; that does not count as the "
                              "program's transfers{}",
                              is_continuous_ ? ". With continuous_trace, nor does any read that "
                                               "the program makes right after a map"
                                             : "");
  if (table_.rows_size() > import_.limits().reported_cells) return;
  const double start_ms = static_cast<double>(transfer.span.start) / kNsPerMs;
  const std::optional<RowView> twin = ReportedTwin(import_.profile(), is_read, start_ms);
  const double traced_ms = static_cast<double>(transfer.span.duration) / kNsPerMs;
  AddRow(table_, {is_read ? "READ" : "WRITE", start_ms,
                  twin ? twin->Number(column_id::kSizeKb) : std::nullopt,
                  twin ? twin->Number(column_id::kDurationMs).value_or(traced_ms) : traced_ms});
}

void RuntimeTransfers::DoubtTransfers() {
  for (const v1::Track& track : import_.profile().tracks()) {
    if (track.layer() != v1::LAYER_NATIVE || track.role() != v1::TRACK_ROLE_HOST_TRANSFER) continue;
    import_.trace().MarkLoss(track.id(),
                             "every read follows a map, as those of continuous_trace do, so the "
                             "program's cannot be told from XRT's");
  }
}

absl::Status RuntimeTransfers::Finish() {
  for (const Transfer& read : held_reads_) AddAsOwn(read);
  if (drained_track_ && !import_.trace().HasSpans(*drained_track_)) DoubtTransfers();
  return table_.rows().empty() ? absl::OkStatus() : import_.AddReportedTable(std::move(table_));
}

}  // namespace fabscope::xrt

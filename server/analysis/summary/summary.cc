#include "server/analysis/summary/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/summary/device_figures.h"
#include "server/analysis/summary/joined_table.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/analysis/summary/trace_tables.h"
#include "server/analysis/trace/trigger.h"
#include "server/catalog/capture_advice.h"
#include "server/catalog/catalog.h"
#include "server/catalog/xrt.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope {
namespace {

using catalog::Rivalry;
using catalog::TableKind;

constexpr int kMaxRows = 1000;

const v1::Table* FindFilled(const Tables& tables, std::string_view id) {
  const v1::Table* table = FindTable(tables, id);
  return table != nullptr && table->rows_size() > 0 ? table : nullptr;
}

bool HasDurations(const v1::Table& table) {
  return RowView(table, 0).Number(column_id::kDurationMs).has_value();
}

// Gives a vendor's table the headings and the order of the trace's tables.
void Restyle(const TableKind& kind, v1::Table& table) {
  static const std::map<std::string_view, std::string_view> kHeadings = {
      {column_id::kFunction, "Function"},
      {column_id::kComputeUnit, "Compute unit"},
      {column_id::kPort, "Port"},
      {column_id::kMemory, "Memory"},
      {column_id::kDirection, "Direction"},
      {column_id::kContext, "Context"},
      {column_id::kAddress, "Address"},
      {column_id::kCalls, "Calls"},
      {column_id::kEnqueues, "Enqueues"},
      {column_id::kTransfers, "Transfers"},
      {column_id::kTotalMs, "Total"},
      {column_id::kMinMs, "Min"},
      {column_id::kMeanMs, "Mean"},
      {column_id::kMaxMs, "Max"},
      {column_id::kStartMs, "Start"},
      {column_id::kClockMhz, "Clock"},
      {column_id::kRateMbS, "Rate"},
      {column_id::kMeanKb, "Mean size"},
      {column_id::kSizeKb, "Size"},
      {column_id::kBandwidthPct, "Bandwidth use"},
      {column_id::kIdealBandwidthPct, "Use of ideal port"},
      {column_id::kPeakMbS, "Peak rate"},
      {column_id::kIdealPeakMbS, "Ideal port's peak"}};
  table.set_title(std::string(kind.title));
  if (table.source() != v1::SOURCE_REPORTED) return;
  for (v1::Column& column : *table.mutable_columns()) {
    if (kHeadings.contains(column.id())) column.set_title(std::string(kHeadings.at(column.id())));
  }
  const std::optional<int> total = FindColumn(table, column_id::kTotalMs);
  if (!total) return;
  std::stable_sort(table.mutable_rows()->pointer_begin(), table.mutable_rows()->pointer_end(),
                   [&](const auto* a, const auto* b) {
                     return a->values(*total).number_value() > b->values(*total).number_value();
                   });
}

void RemoveColumn(v1::Table& table, std::string_view id) {
  const std::optional<int> column = FindColumn(table, id);
  if (!column) return;
  table.mutable_columns()->DeleteSubrange(*column, 1);
  for (auto& row : *table.mutable_rows()) row.mutable_values()->DeleteSubrange(*column, 1);
}

// Beside the vendor's table, which has the figure that the other views show.
v1::Table WithoutSecondUse(v1::Table traced) {
  RemoveColumn(traced, column_id::kUtilizationPct);
  return traced;
}

// What the trace's table of transfers cannot show, judged on the whole run.
std::vector<std::string> NotesOnTracedTransfers(const Profile& profile, const Tables& whole_run) {
  std::vector<std::string> notes;
  std::map<v1::Layer, int64_t> counts;
  for (const v1::Track& track : profile.tracks()) {
    if (track.role() == v1::TRACK_ROLE_HOST_TRANSFER) counts[track.layer()] += track.span_count();
  }
  if (counts[v1::LAYER_OPENCL] > 0 && counts[v1::LAYER_NATIVE] > counts[v1::LAYER_OPENCL]) {
    notes.push_back(
        fmt::format("The run made {} below OpenCL that OpenCL did not see; the track filter "
                    "`Native` shows that layer.",
                    Counted(counts[v1::LAYER_NATIVE] - counts[v1::LAYER_OPENCL], "transfer")));
  }
  for (const RowView reported : RowsOf(profile.reported_tables(), table_id::kHostTransfers)) {
    for (const RowView traced : RowsOf(whole_run, table_id::kHostTransfers)) {
      if (traced.Text(column_id::kDirection) != reported.Text(column_id::kDirection) ||
          traced.Number(column_id::kTransfers) != reported.Number(column_id::kTransfers) ||
          traced.Number(column_id::kMeanKb).value_or(HUGE_VAL) >=
              0.99 * reported.Number(column_id::kMeanKb).value_or(0)) {
        continue;
      }
      notes.emplace_back(
          "The trace's sizes are smaller than the reported ones, as when one transfer moves "
          "several buffers.");
    }
  }
  return notes;
}

// Advice on one profiler's settings is of no use to a run that only other tools had a part in.
bool AdviceApplies(const TableKind& kind, const Profile& profile) {
  const catalog::Section& own = *catalog::SectionOfTable(kind.id);
  const bool has_own_file = std::ranges::any_of(profile.files(), [&own](const v1::RunFile& file) {
    return std::ranges::count(own.profiler_formats, file.format()) > 0;
  });
  if (has_own_file) return true;
  const bool has_others_table =
      std::ranges::any_of(profile.reported_tables(), [&own](const v1::Table& table) {
        const catalog::Section* section = catalog::SectionOfTable(table.id());
        return section != nullptr && section != &own;
      });
  return own.advises_by_default && !has_others_table && !profile.has_array() &&
         profile.call_profiles().empty();
}

class SummaryMaker {
 public:
  SummaryMaker(const Profile& profile, const Tables& whole_run,
               const v1::GetSummaryRequest& request, bool partial)
      : profile_(profile),
        request_(request),
        transfer_notes_(NotesOnTracedTransfers(profile, whole_run)),
        partial_(partial) {}

  void AddReported() {
    for (const v1::Table& table : profile_.reported_tables()) Add(table);
    const Tables uniform = UniformReportedTables(profile_);
    for (const TableKind* kind : catalog::TableKinds()) {
      if (kind->divides_time || FindTable(profile_.reported_tables(), kind->id) != nullptr)
        continue;
      AddOrExplain(*kind, FindFilled(uniform, kind->id));
    }
  }

  void AddTraced(const Tables& traced) {
    for (const TableKind* kind : catalog::TableKinds())
      AddOrExplain(*kind, FindFilled(traced, kind->id));
  }

  void AddBestOfBoth(const Tables& traced) {
    const Tables reported = ReportedTablesWithUse(profile_, traced);
    for (const TableKind* kind : catalog::TableKinds())
      AddBest(*kind, FindFilled(reported, kind->id), FindFilled(traced, kind->id));
    for (const v1::Table& table : TopFunctionTables(
             profile_, request_.top_count() > 0 ? request_.top_count() : kDefaultTopCount))
      Add(table);
    for (const v1::Table& table : reported) {
      const std::string& id = table.id();
      const bool redundant = catalog::IsRedundantTable(id) || table.rows_size() == 0;
      if (catalog::FindTableKind(id) == nullptr && (!redundant || IsNamed(id))) Add(table);
    }
  }

  absl::StatusOr<v1::Summary> Finish() && {
    for (const std::string& id : request_.tables()) {
      if (FindTable(summary_.tables(), id) != nullptr) continue;
      std::set<std::string_view> known;
      for (const TableKind* kind : catalog::TableKinds()) known.insert(kind->id);
      for (const v1::Table& table : profile_.reported_tables()) known.insert(table.id());
      if (known.contains(id)) {
        AddEmpty({.id = id, .title = catalog::TitleOfTable(id)});
        continue;
      }
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "there is no table '{}'; the tables are {}",
                  Excerpt(id), fmt::join(known, ", "));
    }
    for (const v1::Diagnostic& diagnostic : profile_.diagnostics()) {
      if (diagnostic.severity() != v1::SEVERITY_INFO) *summary_.add_diagnostics() = diagnostic;
    }
    return std::move(summary_);
  }

 private:
  bool IsNamed(std::string_view id) const { return std::ranges::count(request_.tables(), id) > 0; }

  void AddOrExplain(const TableKind& kind, const v1::Table* table) {
    if (table == nullptr) return AddEmpty(kind);
    Add(*table);
  }

  void AddBest(const TableKind& kind, const v1::Table* reported, const v1::Table* traced) {
    if (reported == nullptr) return AddOrExplain(kind, traced);
    if (traced == nullptr) return Add(*reported);
    if (reported->quality() == v1::QUALITY_WRONG) {
      v1::Table table = *traced;
      AddNote(table, "Shown in place of the reported table. " + reported->caveats(0));
      return Add(std::move(table));
    }
    switch (kind.rivalry) {
      case Rivalry::kReported:
        return Add(*reported);
      case Rivalry::kLongest:
        // Under emulation the vendor's "longest" transfers have no durations.
        return Add(request_.top_count() > 0 || !HasDurations(*reported) ? *traced : *reported);
      case Rivalry::kBoth:
        Add(*traced);
        return Add(*reported);
      case Rivalry::kJoined:
        if (std::optional<v1::Table> joined = JoinTables(kind.join, *reported, *traced))
          return Add(*std::move(joined));
        Add(*reported);
        return Add(WithoutSecondUse(*traced));
    }
  }

  void Add(v1::Table table) {
    if (!request_.tables().empty() && !IsNamed(table.id())) return;
    const TableKind* kind = catalog::FindTableKind(table.id());
    if (request_.source() != v1::SOURCE_REPORTED && kind != nullptr) Restyle(*kind, table);
    if (table.rows_size() == 0 && table.empty_reason().empty()) {
      table.set_empty_reason(WhyEmpty(kind != nullptr ? *kind : TableKind()));
    }
    if (table.source() == v1::SOURCE_TRACE && table.id() == table_id::kHostTransfers) {
      for (const std::string& note : transfer_notes_) AddNote(table, note);
    }
    if (table.id() == table_id::kKernels && FindColumn(table, column_id::kBusyMs)) {
      AddNote(table,
              "Total adds up every enqueue with its wait in the queue; Busy counts overlaps once.");
    }
    if (table.source() == v1::SOURCE_TRACE && table.rows_size() > kMaxRows) {
      table.set_omitted_rows(table.omitted_rows() + table.rows_size() - kMaxRows);
      table.mutable_rows()->DeleteSubrange(kMaxRows, table.rows_size() - kMaxRows);
    }
    if (request_.omit_percentiles()) {
      for (const std::string_view id : {column_id::kP50Ms, column_id::kP95Ms, column_id::kP99Ms})
        RemoveColumn(table, id);
    }
    *summary_.add_tables() = std::move(table);
  }

  void AddEmpty(const TableKind& kind) {
    if (!IsNamed(kind.id) &&
        (!kind.filled_by || IsBuildAlone(profile_) || !AdviceApplies(kind, profile_)))
      return;
    v1::Table table = MakeTable(kind.id, kind.title, v1::SOURCE_UNSPECIFIED, {});
    table.set_empty_reason(WhyEmpty(kind));
    Add(std::move(table));
  }

  // Empty unless the trace shows that kernels ran, and has no whole run of one.
  std::string WhyRunsAreUnknown(const TableKind& kind) const {
    const bool of_kernels = kind.id == table_id::kKernels || kind.id == table_id::kTopKernels;
    if (request_.source() == v1::SOURCE_REPORTED) return "";
    if (!of_kernels && kind.id != table_id::kComputeUnits) return "";
    const v1::TrackRole role =
        of_kernels ? v1::TRACK_ROLE_KERNEL_ENQUEUE : v1::TRACK_ROLE_CU_EXECUTION;
    for (const v1::Track& track : profile_.tracks()) {
      if (track.role() == role && !track.loss().empty() && !profile_.aborted())
        return fmt::format("No whole run is left in the trace: {}.", track.loss());
    }
    const v1::Diagnostic* unawaited = FindDiagnostic(profile_, kUnawaitedRuns);
    if (!of_kernels || unawaited == nullptr) return "";
    return fmt::format("Their times are unknown: {}.", unawaited->message());
  }

  std::string WhyEmpty(const TableKind& kind) const {
    if (partial_ && profile_.chunks_size() > 0)
      return "No span of this kind is in the window and filter.";
    if (const std::string why = WhyRunsAreUnknown(kind); !why.empty()) return why;
    std::string cause = "The run recorded none";
    if (request_.source() == v1::SOURCE_REPORTED) cause = "The vendor's summary has none";
    if (request_.source() == v1::SOURCE_TRACE || partial_) cause = "The trace has none";
    const auto lost = std::ranges::find_if(profile_.diagnostics(), [](const v1::Diagnostic& found) {
      return found.code() == kMissingFile.code || found.code() == kUnreadableFile.code ||
             found.code() == kBadRow.code;
    });
    // Its settings may well have been right.
    if (profile_.aborted()) return "The run was aborted and left none.";
    if (lost != profile_.diagnostics().end()) {
      cause =
          fmt::format("None could be read, maybe because {} is missing or damaged", lost->file());
    }
    if (!kind.filled_by) return cause + ".";
    const bool host_traced = std::ranges::any_of(profile_.tracks(), [](const v1::Track& track) {
      return track.role() == v1::TRACK_ROLE_HOST_API && track.layer() != v1::LAYER_HAL &&
             track.span_count() > 0 && track.loss().empty();
    });
    if (host_traced && request_.source() != v1::SOURCE_REPORTED && kind.follows_from_host_calls) {
      return "The host's calls were traced, and show none.";
    }
    return fmt::format("{}. {}", cause, AdviceOnCapture(profile_, *kind.filled_by));
  }

  const Profile& profile_;
  const v1::GetSummaryRequest& request_;
  std::vector<std::string> transfer_notes_;
  // The request is about a part of the run.
  bool partial_;
  v1::Summary summary_;
};

}  // namespace

absl::StatusOr<v1::Summary> Summarize(const TraceReader& reader, const Tables& whole_run,
                                      const v1::GetSummaryRequest& request, const Slices* slices) {
  const v1::Source source = request.source();
  const bool partial = request.window().ByteSizeLong() > 0 || request.filter().ByteSizeLong() > 0;
  if (request.top_count() < 0 || request.top_count() > kMaxRows) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the top count must be from 0 to {}", kMaxRows);
  }
  if (source == v1::SOURCE_USER || !v1::Source_IsValid(source)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a summary's source is either reported or trace");
  }
  if (partial && source == v1::SOURCE_REPORTED) {
    return Fail(
        v1::ERROR_REASON_BAD_REQUEST,
        "reported figures cover the whole run; leave out the source, or the window and filter");
  }
  Tables computed;
  const bool compute = source != v1::SOURCE_REPORTED && (partial || request.top_count() > 0);
  if (compute) {
    ASSIGN_OR_RETURN(const v1::Window window, ResolveWindow(reader, request.window()));
    ASSIGN_OR_RETURN(const Selection selection,
                     Selection::Of(reader.profile(), window, request.filter()));
    ScanOptions options{.with_percentiles = !request.omit_percentiles(), .slices = slices};
    if (request.top_count() > 0) options.top_count = request.top_count();
    ASSIGN_OR_RETURN(computed, ComputeTraceTables(reader, selection, options));
  }
  if (request.filter().ByteSizeLong() > 0) {
    // With some spans left out, their time would pass for idle.
    const auto divides_time = [](const v1::Table& table) {
      const TableKind* kind = catalog::FindTableKind(table.id());
      return kind != nullptr && kind->divides_time;
    };
    computed.erase(std::remove_if(computed.begin(), computed.end(), divides_time), computed.end());
  }

  SummaryMaker maker(reader.profile(), whole_run, request, partial);
  const Tables& traced = compute ? computed : whole_run;
  if (source == v1::SOURCE_REPORTED) {
    maker.AddReported();
  } else if (source == v1::SOURCE_TRACE || partial) {
    maker.AddTraced(traced);
  } else {
    maker.AddBestOfBoth(traced);
  }
  return std::move(maker).Finish();
}

}  // namespace fabscope

#include "server/analysis/summary/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/summary/joined_table.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/analysis/summary/table_catalog.h"
#include "server/analysis/summary/trace_tables.h"
#include "server/analysis/trace/trigger.h"

namespace fabscope {
namespace {

constexpr int kMaxRows = 1000;

const v1::Table* FindFilled(const Tables& tables, std::string_view id) {
  const v1::Table* table = FindTable(tables, id);
  return table != nullptr && table->rows_size() > 0 ? table : nullptr;
}

bool HasDurations(const v1::Table& table) {
  return RowView(table, 0).Number("duration_ms").has_value();
}

// Gives a vendor's table the headings and the order of the trace's tables.
void Restyle(const TableKind& kind, v1::Table& table) {
  static const std::map<std::string_view, std::string_view> kHeadings = {
      {"function", "Function"},
      {"compute_unit", "Compute unit"},
      {"port", "Port"},
      {"memory", "Memory"},
      {"direction", "Direction"},
      {"context", "Context"},
      {"address", "Address"},
      {"calls", "Calls"},
      {"enqueues", "Enqueues"},
      {"transfers", "Transfers"},
      {"total_ms", "Total"},
      {"min_ms", "Min"},
      {"mean_ms", "Mean"},
      {"max_ms", "Max"},
      {"start_ms", "Start"},
      {"clock_mhz", "Clock"},
      {"rate_mb_s", "Rate"},
      {"mean_kb", "Mean size"},
      {"size_kb", "Size"},
      {"bandwidth_pct", "Bandwidth use"},
      {"ideal_bandwidth_pct", "Use of ideal port"},
      {"peak_mb_s", "Peak rate"},
      {"ideal_peak_mb_s", "Ideal port's peak"}};
  table.set_title(std::string(kind.title));
  if (table.source() != v1::SOURCE_REPORTED) return;
  for (v1::Column& column : *table.mutable_columns()) {
    if (kHeadings.contains(column.id())) column.set_title(std::string(kHeadings.at(column.id())));
  }
  const std::optional<int> total = FindColumn(table, "total_ms");
  if (!total) return;
  std::stable_sort(table.mutable_rows()->pointer_begin(), table.mutable_rows()->pointer_end(),
                   [&](const auto* a, const auto* b) {
                     return a->values(*total).number_value() > b->values(*total).number_value();
                   });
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
  for (const RowView reported : RowsOf(profile.reported_tables(), "host_transfers")) {
    for (const RowView traced : RowsOf(whole_run, "host_transfers")) {
      if (traced.Text("direction") != reported.Text("direction") ||
          traced.Number("transfers") != reported.Number("transfers") ||
          traced.Number("mean_kb").value_or(HUGE_VAL) >=
              0.99 * reported.Number("mean_kb").value_or(0)) {
        continue;
      }
      notes.emplace_back(
          "The trace's sizes are smaller than the reported ones, as when one transfer moves "
          "several buffers.");
    }
  }
  return notes;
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
    for (const TableKind& kind : TableKinds()) {
      if (kind.id == "wall_time" || FindTable(profile_.reported_tables(), kind.id) != nullptr)
        continue;
      const v1::Table* joined = FindFilled(uniform, kind.id);
      joined != nullptr ? Add(*joined) : AddEmpty(kind);
    }
  }

  void AddTraced(const Tables& traced) {
    for (const TableKind& kind : TableKinds()) {
      const v1::Table* table = FindFilled(traced, kind.id);
      table != nullptr ? Add(*table) : AddEmpty(kind);
    }
  }

  void AddBestOfBoth(const Tables& traced) {
    const Tables reported = UniformReportedTables(profile_);
    for (const TableKind& kind : TableKinds()) {
      AddBest(kind, FindFilled(reported, kind.id), FindFilled(traced, kind.id));
    }
    for (const v1::Table& table : TopFunctionTables(
             profile_, request_.top_count() > 0 ? request_.top_count() : kDefaultTopCount))
      Add(table);
    for (const v1::Table& table : reported) {
      // These repeat other tables, or are the runtime's notes to itself.
      const std::string& id = table.id();
      const bool redundant = id == "parameters" || id == "host_reads" || id == "host_writes" ||
                             id == "top_reads_2" || id == "top_writes_2" || table.rows_size() == 0;
      if (FindTableKind(id) == nullptr && (!redundant || IsNamed(id))) Add(table);
    }
  }

  absl::StatusOr<v1::Summary> Finish() && {
    for (const std::string& id : request_.tables()) {
      if (FindTable(summary_.tables(), id) != nullptr) continue;
      std::set<std::string_view> known;
      for (const TableKind& kind : TableKinds()) known.insert(kind.id);
      for (const v1::Table& table : profile_.reported_tables()) known.insert(table.id());
      if (known.contains(id)) {
        AddEmpty({.id = id, .title = TitleOfTable(id)});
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

  void AddBest(const TableKind& kind, const v1::Table* reported, const v1::Table* traced) {
    if (reported == nullptr && traced == nullptr) return AddEmpty(kind);
    if (reported == nullptr) return Add(*traced);
    if (traced == nullptr) return Add(*reported);
    if (reported->quality() == v1::QUALITY_WRONG) {
      v1::Table table = *traced;
      AddNote(table, "Shown in place of the reported table. " + reported->caveats(0));
      return Add(std::move(table));
    }
    // Under emulation the vendor's "longest" transfers have no durations.
    if (kind.id.starts_with("top_") && (request_.top_count() > 0 || !HasDurations(*reported))) {
      return Add(*traced);
    }
    if (kind.id == "tiles") Add(*traced);
    if (kind.key_column.empty()) return Add(*reported);
    if (std::optional<v1::Table> joined = JoinTables(kind, *reported, *traced))
      return Add(*std::move(joined));
    Add(*reported);
    Add(*traced);
  }

  void Add(v1::Table table) {
    if (!request_.tables().empty() && !IsNamed(table.id())) return;
    const TableKind* kind = FindTableKind(table.id());
    if (request_.source() != v1::SOURCE_REPORTED && kind != nullptr) Restyle(*kind, table);
    if (table.rows_size() == 0 && table.empty_reason().empty()) {
      table.set_empty_reason(WhyEmpty(kind != nullptr ? *kind : TableKind()));
    }
    if (table.source() == v1::SOURCE_TRACE && table.id() == "host_transfers") {
      for (const std::string& note : transfer_notes_) AddNote(table, note);
    }
    if (table.id() == "kernels" && FindColumn(table, "busy_ms")) {
      AddNote(table,
              "Total adds up every enqueue with its wait in the queue; Busy counts overlaps once.");
    }
    if (table.source() == v1::SOURCE_TRACE && table.rows_size() > kMaxRows) {
      table.set_omitted_rows(table.omitted_rows() + table.rows_size() - kMaxRows);
      table.mutable_rows()->DeleteSubrange(kMaxRows, table.rows_size() - kMaxRows);
    }
    *summary_.add_tables() = std::move(table);
  }

  void AddEmpty(const TableKind& kind) {
    // Advice on xrt.ini is of no use to a run that XRT's profiler had no part in.
    const bool is_without_xrt =
        (profile_.has_array() || !profile_.call_profiles().empty()) &&
        std::ranges::none_of(profile_.files(), [](const v1::RunFile& file) {
          return file.format().starts_with("xrt_") && file.format() != "xrt_ini";
        });
    if (!IsNamed(kind.id) && (kind.how_to_fill.empty() || is_without_xrt)) return;
    v1::Table table = MakeTable(kind.id, kind.title, v1::SOURCE_UNSPECIFIED, {});
    table.set_empty_reason(WhyEmpty(kind));
    Add(std::move(table));
  }

  std::string WhyEmpty(const TableKind& kind) const {
    if (partial_ && profile_.chunks_size() > 0)
      return "No span of this kind is in the window and filter.";
    std::string cause = "The run recorded none";
    if (request_.source() == v1::SOURCE_REPORTED) cause = "The vendor's summary has none";
    if (request_.source() == v1::SOURCE_TRACE || partial_) cause = "The trace has none";
    const auto lost = std::ranges::find_if(profile_.diagnostics(), [](const v1::Diagnostic& found) {
      return found.code() == "missing_file" || found.code() == "unreadable_file" ||
             found.code() == "bad_row";
    });
    if (lost != profile_.diagnostics().end()) {
      cause =
          fmt::format("None could be read, maybe because {} is missing or damaged", lost->file());
    }
    if (profile_.aborted()) cause = "The run was aborted and left none";
    if (kind.how_to_fill.empty()) return cause + ".";
    const bool host_traced = std::ranges::any_of(profile_.tracks(), [](const v1::Track& track) {
      return track.role() == v1::TRACK_ROLE_HOST_API && track.layer() != v1::LAYER_HAL &&
             track.span_count() > 0 && track.loss().empty();
    });
    if (host_traced && request_.source() != v1::SOURCE_REPORTED &&
        (kind.id == "kernels" || kind.id == "host_transfers")) {
      return "The host's calls were traced, and show none.";
    }
    const bool needs_monitors = kind.how_to_fill.find("v++") != std::string_view::npos;
    if (needs_monitors && profile_.environment().target() == v1::TARGET_SOFTWARE_EMULATION) {
      cause += ", and software emulation has no monitors";
    }
    return fmt::format("{}. If the program has any: {}.", cause, kind.how_to_fill);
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
                                      const v1::GetSummaryRequest& request) {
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
    ASSIGN_OR_RETURN(computed, ComputeTraceTables(reader, selection,
                                                  request.top_count() > 0 ? request.top_count()
                                                                          : kDefaultTopCount));
  }
  if (request.filter().ByteSizeLong() > 0) {
    // With some spans left out, their time would pass for idle.
    computed.erase(std::remove_if(computed.begin(), computed.end(),
                                  [](const v1::Table& table) {
                                    return table.id() == "wall_time" ||
                                           table.id() == "active_window";
                                  }),
                   computed.end());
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

// How a family declares its tables and metrics. Summaries, diffs, histories, the gate and the page
// learn all that they know about a figure from here, and never from its spelling.
//
//   const Section kSection{
//       .tables = {{.id = "fans", .title = "Fans", .place = Place::kBoard}},
//       .metric_groups = {{.tables = {"fans"},
//                          .subject_columns = {"fan"},
//                          .metrics = {{.name = "fan.rpm", .measure = kRpm, .gated = true}}}}};
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fabscope/v1/policy.pb.h"
#include "present/captures.h"

namespace fabscope::catalog {

// The parts of a summary, in the order shown.
enum class Place : uint8_t { kOverview, kDevice, kArray, kHost, kBoard };

// What a summary shows where both the vendor and the trace have a table.
enum class Rivalry : uint8_t {
  kReported,
  // One table, if the two agree; see TableKind::join.
  kJoined,
  kBoth,
  // A list of the longest spans: the trace's if more rows are asked for, or the vendor's has no
  // durations.
  kLongest,
};

struct TableJoin {
  // What names a row, and what counts its spans.
  std::string_view key_column;
  std::string_view count_column;
  // What the vendor's rows gain.
  std::vector<std::string_view> traced_columns;
};

struct TableKind {
  std::string_view id;
  std::string_view title;
  Place place = Place::kDevice;
  // What makes a run record it. Nothing for a table that is left out when it has no rows.
  std::optional<Capture> filled_by;
  // A whole trace of the host's calls shows all its rows, so that none there means none at all.
  bool follows_from_host_calls = false;
  // Its rows divide up a stretch of time, which only a trace can tell, and only an unfiltered one.
  bool divides_time = false;
  Rivalry rivalry = Rivalry::kReported;
  TableJoin join;
};

// How several rows of one subject make one figure, as when a legacy summary has a row for each
// object of a kernel.
enum class Combine : uint8_t { kNever, kSum, kLeast, kGreatest, kMeanByCount };

// How much two runs' figures differ for no reason. docs/reference/diff.md has the bounds.
enum class Noise : uint8_t {
  kNone,
  // Of a figure that the fabric's monitors count, or that the user gives.
  kSmall,
  // Of a mean, a median or a total.
  kUsual,
  // Of a figure that a few spans decide.
  kLarge,
};

// How much worse than its baseline a figure that a tool computes may be: the greater of the two.
struct Allowance {
  double share = 0;
  double amount = 0;
  // From a baseline of zero, any rise fails.
  bool holds_zero = false;
};

// A kind of figure, which many metrics may share.
struct Measure {
  // Empty for a metric that is computed, and not read from a table.
  std::string_view column;
  std::string_view unit;
  v1::Better better = v1::BETTER_NEITHER;
  Combine combine = Combine::kNever;
  Noise noise = Noise::kUsual;
  // A share, or the time of one iteration, holds even if part of the capture is lost.
  bool survives_loss = false;
  // If set, a check goes by it, and not by statistics.
  std::optional<Allowance> allowance;
};

// Times of a whole run, from causes to their consequences. Among those that moved together, the
// first that is large enough leads the change.
enum class Lead : uint8_t {
  kFunction,
  kComputeUnit,
  kKernelBusy,
  kKernel,
  kTransfer,
  kUserRange,
  kHostCall,
  kDevice,
  kPhase,
  kRun,
  kUsersOwn,
};

// What a time grows with. The gate looks at that count too.
enum class Work : uint8_t {
  kUnknown,
  // The calls that its group counts.
  kCalls,
  // The same, unless the run's enqueues are the same and only split into other work groups.
  kWorkGroups,
  // All of the run's enqueues.
  kEnqueues,
  // Nothing, since it is the mean of the calls that its group counts.
  kMeanOfCalls,
};

// What a subject belongs to, so that a history can follow it through a renaming or a new unit.
enum class SubjectKind : uint8_t { kOther, kKernel, kComputeUnit, kPartOfUnit, kLoop };

// In a table with a column `kind`: the rows of one kind, and what to take from them.
struct KindOfRow {
  std::string_view kind;
  Measure measure;
};

struct MetricDeclaration {
  std::string_view name;
  Measure measure;
  std::optional<KindOfRow> or_from;
  // A check judges it, unless the policy says otherwise.
  bool gated = false;
  Work work = Work::kUnknown;
  std::optional<Lead> lead;
  // The metric that counts overlapping calls once, where this one counts each.
  std::string_view without_overlap;
  // The program's author chose to measure it, so a diff names its change among the findings.
  bool is_chosen_by_author = false;
  // The page opens a history on the most prominent metric that the test has.
  int32_t prominence = 0;
};

// The order of a diff's metrics: the user's, then the design's, then the host's.
enum class DiffRank : uint8_t {
  kUsersOwn,
  kComputeUnit,
  kKernel,
  kDpu,
  kDevice,
  kUserRange,
  kTransfer,
  kPort,
  kOther,
};

// When a diff of two traces lists a metric. Without traces, it lists all but kNever.
enum class BesideTraces : uint8_t {
  kIfReported,
  kAlways,
  // The diff's table of names has the same.
  kLeftOut,
  // It has a table of its own in every diff.
  kNever,
};

// The metrics of one subject that describe its calls. Only the count is needed.
struct CallMetrics {
  std::string_view count;
  std::string_view mean;
  std::string_view least;
  std::string_view greatest;
};

// Metrics about the same kind of subject.
struct MetricGroup {
  // Each row of these gives the metrics of one subject, whose name is the cells of the subject
  // columns joined by spaces.
  std::vector<std::string_view> tables;
  std::vector<std::string_view> subject_columns;
  CallMetrics calls;
  SubjectKind subject_kind = SubjectKind::kOther;
  // Such a subject ends in the number of a card, and a job may get any card of its kind.
  bool subjects_are_cards = false;
  // The fabric's monitors count its times, so the host's timers add no jitter.
  bool is_from_monitors = false;
  // Its figures are compared only between runs in which this metric is equal.
  std::string_view stage_metric;
  DiffRank diff_rank = DiffRank::kOther;
  BesideTraces beside_traces = BesideTraces::kIfReported;
  std::vector<MetricDeclaration> metrics;
};

// All that one family adds to the catalog.
struct Section {
  std::vector<TableKind> tables;
  // Reported tables that repeat others, or are a tool's notes to itself. Shown only on request.
  std::vector<std::string_view> redundant_tables;
  // The formats whose presence shows that advice on filling the tables applies to a run.
  std::vector<std::string_view> profiler_formats;
  // The advice also applies to a run that shows nothing of another family.
  bool advises_by_default = false;
  std::vector<MetricGroup> metric_groups;
};

}  // namespace fabscope::catalog

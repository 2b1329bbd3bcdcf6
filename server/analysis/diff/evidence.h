// All that a diff has found out, from which its tables and sentences are made.
#pragma once

#include "fabscope/v1/metric.pb.h"
#include "fabscope/v1/stall.pb.h"
#include "present/table.h"
#include "server/analysis/diff/build_changes.h"
#include "server/analysis/diff/name_changes.h"
#include "server/catalog/catalog.h"

namespace fabscope::diff {

// A part of the wall time, in nanoseconds or cycles.
struct PhaseChange {
  std::string name;
  Change time;
};

struct MetricChange {
  std::string name;
  std::string subject;
  v1::Source source = v1::SOURCE_UNSPECIFIED;
  catalog::MetricKind kind;
  Change value;
  std::string caveat;
};

struct TransferChange {
  std::string direction;
  Change count;
  Change megabytes;
  // Over the active window.
  Change per_second;
  Change megabytes_per_second;
};

struct TileChange {
  std::string tile;
  std::string kernel;
  // In cycles.
  Change kernel_time;
  Change period;
  // In percent. Those of the stalls are of the steady state, in the order of kStallKinds.
  Change vector_share;
  std::vector<Change> stall_shares;
  // The medians of those that both runs time, where the core runs several.
  std::map<std::string, Change> functions;
};

struct FunctionChange {
  // Empty for a program.
  std::string tile;
  // Empty for the profile as a whole, which has only `self`.
  std::string name;
  v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS;
  Change calls;
  Change self;
  Change total;
  // The difference is more than a trifle of the profile's time.
  bool matters = false;
};

struct Evidence {
  // Of the wall time or the active window. Unknown if there is no such phase.
  Change Phase(std::string_view name) const {
    for (const auto* phases : {&wall_time, &active_window}) {
      const auto found = std::ranges::find(*phases, name, &PhaseChange::name);
      if (found != phases->end()) return found->time;
    }
    return {};
  }

  const DiffPlan& plan;
  const v1::SpanFilter& filter;
  // A window or a filter leaves out some of the runs, so the vendor's figures do not apply.
  bool is_partial = false;
  bool is_filtered = false;
  // False for runs on different targets.
  bool compares_times = true;
  std::deque<NameChange> names;
  std::vector<PhaseChange> wall_time;
  std::vector<PhaseChange> active_window;
  // The parts of the critical path, and a sentence if any moved.
  std::vector<PhaseChange> path;
  std::string path_move;
  std::vector<TransferChange> transfers;
  std::vector<MetricChange> metrics;
  std::vector<TileChange> tiles;
  std::vector<FunctionChange> functions;
  BuildChanges build;
  // Empty for a run without an AI Engine.
  Both<v1::Diagnosis> diagnoses;
};

}  // namespace fabscope::diff

// Looks up what the families have declared. Safe to use from several threads.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "present/table.h"
#include "server/catalog/declarations.h"

namespace fabscope::catalog {

// For a family that is not built in. Call it before any other thread runs. The section must stay.
void AddSection(const Section& section);

std::span<const Section* const> Sections();

// In the order of a summary.
std::span<const TableKind* const> TableKinds();

// Null for a table that is shown as its vendor wrote it.
const TableKind* FindTableKind(std::string_view id);
const Section* SectionOfTable(std::string_view id);
bool IsRedundantTable(std::string_view id);
std::string_view TitleOfTable(std::string_view id);

// An empty table of figures from the trace, with the title of its kind.
v1::Table MakeTraceTable(std::string_view id, const std::vector<ColumnSpec>& columns);

// A metric's declaration together with its group's. declarations.h explains the fields.
struct MetricKind {
  std::string_view unit;
  v1::Better better = v1::BETTER_NEITHER;
  Noise noise = Noise::kUsual;
  bool survives_loss = false;
  std::optional<Allowance> allowance;
  // It is the sum of its calls' times.
  bool is_total = false;
  // The host's timers add to it.
  bool has_jitter = false;
  bool gated = false;
  Work work = Work::kUnknown;
  // As CallMetrics.
  struct Calls {
    std::string count;
    std::string mean;
    std::string least;
    std::string greatest;
  } calls;
  SubjectKind subject_kind = SubjectKind::kOther;
  std::optional<Lead> lead;
  std::string_view without_overlap;
  bool is_chosen_by_author = false;
  int32_t prominence = 0;
  bool subjects_are_cards = false;
  std::string_view stage_metric;
  DiffRank diff_rank = DiffRank::kOther;
  BesideTraces beside_traces = BesideTraces::kIfReported;
};

// A user's metric that has no declared name is judged by its spelling. Any other undeclared one,
// such as another release stored, has no unit and no direction.
MetricKind KindOfMetric(std::string_view name, v1::Source source);

// Null if there is none.
const MetricDeclaration* FindMetric(std::string_view name);

}  // namespace fabscope::catalog

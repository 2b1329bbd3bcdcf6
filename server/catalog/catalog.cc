#include "server/catalog/catalog.h"

#include <algorithm>
#include <map>

#include "server/catalog/aie.h"
#include "server/catalog/build.h"
#include "server/catalog/functions.h"
#include "server/catalog/user_metrics.h"
#include "server/catalog/xrt.h"

namespace fabscope::catalog {
namespace {

struct DeclaredMetric {
  const MetricDeclaration* metric = nullptr;
  const MetricGroup* group = nullptr;
};

struct Index {
  void Add(const Section& section) {
    if (std::ranges::count(sections, &section) > 0) return;
    sections.push_back(&section);
    for (const TableKind& table : section.tables) tables.push_back(&table);
    std::ranges::stable_sort(tables, {}, &TableKind::place);
    for (const MetricGroup& group : section.metric_groups) {
      for (const MetricDeclaration& metric : group.metrics)
        metrics.emplace(metric.name, DeclaredMetric{.metric = &metric, .group = &group});
    }
  }

  std::vector<const Section*> sections;
  std::vector<const TableKind*> tables;
  std::map<std::string_view, DeclaredMetric> metrics;
};

Index& TheIndex() {
  static Index index = [] {
    Index built_in;
    for (const Section* section :
         {&XrtSection(), &AieSection(), &FunctionSection(), &BuildSection()})
      built_in.Add(*section);
    return built_in;
  }();
  return index;
}

MetricKind KindOfDeclared(const MetricDeclaration& metric, const MetricGroup& group) {
  const Measure& measure = metric.measure;
  const bool is_steadier = group.is_from_monitors && measure.noise == Noise::kUsual;
  return {.unit = measure.unit,
          .better = measure.better,
          .noise = is_steadier ? Noise::kSmall : measure.noise,
          .survives_loss = measure.survives_loss,
          .allowance = measure.allowance,
          .is_total = measure.column == column_id::kTotalMs,
          .has_jitter = measure.unit == "ms" && !group.is_from_monitors,
          .gated = metric.gated,
          .work = metric.work,
          .calls = {.count = std::string(group.calls.count),
                    .mean = std::string(group.calls.mean),
                    .least = std::string(group.calls.least),
                    .greatest = std::string(group.calls.greatest)},
          .subject_kind = group.subject_kind,
          .lead = metric.lead,
          .without_overlap = metric.without_overlap,
          .is_chosen_by_author = metric.is_chosen_by_author,
          .prominence = metric.prominence,
          .subjects_are_cards = group.subjects_are_cards,
          .stage_metric = group.stage_metric,
          .diff_rank = group.diff_rank,
          .beside_traces = group.beside_traces};
}

}  // namespace

void AddSection(const Section& section) { TheIndex().Add(section); }

std::span<const Section* const> Sections() { return TheIndex().sections; }

std::span<const TableKind* const> TableKinds() { return TheIndex().tables; }

const TableKind* FindTableKind(std::string_view id) {
  const auto found = std::ranges::find(TableKinds(), id, &TableKind::id);
  return found == TableKinds().end() ? nullptr : *found;
}

const Section* SectionOfTable(std::string_view id) {
  const auto found = std::ranges::find_if(Sections(), [id](const Section* section) {
    return std::ranges::count(section->tables, id, &TableKind::id) > 0;
  });
  return found == Sections().end() ? nullptr : *found;
}

bool IsRedundantTable(std::string_view id) {
  return std::ranges::any_of(Sections(), [id](const Section* section) {
    return std::ranges::count(section->redundant_tables, id) > 0;
  });
}

std::string_view TitleOfTable(std::string_view id) {
  const TableKind* kind = FindTableKind(id);
  return kind != nullptr ? kind->title : id;
}

v1::Table MakeTraceTable(std::string_view id, const std::vector<ColumnSpec>& columns) {
  return MakeTable(id, TitleOfTable(id), v1::SOURCE_TRACE, columns);
}

MetricKind KindOfMetric(std::string_view name, v1::Source source) {
  const auto found = TheIndex().metrics.find(name);
  const bool is_declared = found != TheIndex().metrics.end();
  MetricKind kind;
  if (is_declared) kind = KindOfDeclared(*found->second.metric, *found->second.group);
  if (source != v1::SOURCE_USER) return kind;
  return AsUsersOwn(is_declared ? std::move(kind) : GuessByName(name));
}

const MetricDeclaration* FindMetric(std::string_view name) {
  const auto found = TheIndex().metrics.find(name);
  return found == TheIndex().metrics.end() ? nullptr : found->second.metric;
}

}  // namespace fabscope::catalog

#include "client/cli/render/history_tables.h"

#include <algorithm>

#include "base/enum_words.h"
#include "client/cli/render/value_text.h"
#include "present/history_text.h"
#include "present/table.h"

namespace fabscope::cli {
namespace {

// From the least to the greatest value. With many, each mark is the mean of some.
std::string Sparkline(const std::vector<double>& values) {
  const size_t width = std::min<size_t>(values.size(), 40);
  const auto [least, greatest] = std::ranges::minmax(values);
  std::string line;
  for (size_t mark = 0; mark < width; ++mark) {
    const size_t first = mark * values.size() / width;
    const size_t end = (mark + 1) * values.size() / width;
    double height = 0;
    for (size_t i = first; i < end && greatest > least; ++i)
      height += (values[i] / 2 - least / 2) / (greatest / 2 - least / 2) /
                static_cast<double>(end - first);
    line += BarText(height);
  }
  return line;
}

}  // namespace

v1::Table TrendTable(const v1::History& history) {
  std::vector<std::vector<double>> values(history.series_size());
  for (const v1::Point& point : history.points())
    values.at(point.series()).push_back(point.value());
  v1::Table table = MakeTable("trends", "", v1::SOURCE_UNSPECIFIED,
                              {{"cohort", "Test"},
                               {"subject", "Subject"},
                               {"source", "Source"},
                               {"points", "Points"},
                               {"first", "First"},
                               {"last", "Last"},
                               {"trend", "Trend"}});
  for (int i = 0; i < history.series_size(); ++i) {
    const v1::Series& series = history.series(i);
    const std::vector<double>& own = values[i];
    AddRow(table, {CohortText(series.cohort()), series.subject(), WordOf(series.source()),
                   own.size(), own.empty() ? Cell() : own.front(),
                   own.empty() ? Cell() : own.back(), own.empty() ? "" : Sparkline(own)});
  }
  table.set_empty_reason("No run matches.");
  return table;
}

v1::Table PointTable(const v1::History& history, bool in_full) {
  constexpr size_t kNewest = 20;
  std::vector<const v1::Point*> points;
  for (const auto* list : {&history.points(), &history.left_out_points()}) {
    for (const v1::Point& point : *list) points.push_back(&point);
  }
  std::ranges::stable_sort(points, {}, [](const v1::Point* point) {
    return std::pair(point->series(), point->place());
  });
  v1::Table table = MakeTable("points", "", v1::SOURCE_UNSPECIFIED,
                              {{"order", "Order"},
                               {"run", "Run"},
                               {"commit", "Commit"},
                               {"value", "Value"},
                               {"repeats", "Repeats"},
                               {"left_out", "Left out"}});
  if (in_full) {
    for (const char* id :
         {"branch", "create_time", "test", "platform", "target", "group", "subject", "source"})
      AddColumn(table, {id, id});
  } else if (points.size() > kNewest) {
    points.erase(points.begin(), points.end() - kNewest);
    AddNote(table, "These are the newest points; --format csv lists all.");
  }
  for (const v1::Point* point : points) {
    std::vector<Cell> cells = {point->order(),
                               ShortRunName(point->run()),
                               in_full ? point->commit() : ShortCommit(point->commit()),
                               point->value(),
                               point->repeats(),
                               point->left_out()};
    if (in_full) {
      const v1::Series& series = history.series(point->series());
      const v1::Cohort& cohort = series.cohort();
      cells.insert(cells.end(),
                   {point->branch(), TimeText(point->create_time()), cohort.test(),
                    cohort.platform(), WordOf(cohort.target()), JoinedPairs(cohort.group()),
                    series.subject(), WordOf(series.source())});
    }
    AddRow(table, cells);
  }
  return table;
}

}  // namespace fabscope::cli

#include "server/analysis/history/run_table.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <variant>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "present/operators.h"
#include "present/table.h"
#include "server/analysis/history/builds.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

constexpr size_t kMostColumns = 100;

struct TableFigure {
  double value = 0;
  v1::Quality quality = v1::QUALITY_GOOD;
  v1::Source source = v1::SOURCE_UNSPECIFIED;
  // Of a build's report; the later, the higher.
  std::optional<double> stage;
};

// By run.
using ColumnFigures = std::vector<std::optional<TableFigure>>;

// As ListMetrics chooses among the sources.
ColumnFigures BestFigures(const RunHistory& history, const v1::MetricColumn& column) {
  ColumnFigures best(history.runs.size());
  for (const v1::Source source : {v1::SOURCE_USER, v1::SOURCE_REPORTED, v1::SOURCE_TRACE}) {
    const auto series = history.series.find({column.metric(), column.subject(), source});
    if (series == history.series.end()) continue;
    const std::map<size_t, double> stages = StagesOf(history, series->first);
    for (const RunFigure& figure : series->second) {
      std::optional<TableFigure>& known = best[figure.run];
      if (!known || (known->quality == v1::QUALITY_WRONG && figure.quality != v1::QUALITY_WRONG))
        known = {figure.value, figure.quality, source,
                 stages.contains(figure.run) ? std::optional(stages.at(figure.run)) : std::nullopt};
    }
  }
  return best;
}

std::optional<double> LatestStage(const ColumnFigures& figures, const std::vector<size_t>& runs) {
  std::optional<double> latest;
  for (const size_t run : runs) {
    if (figures[run]) latest = std::max(latest, figures[run]->stage);
  }
  return latest;
}

bool IsOfOtherStage(const TableFigure& figure, std::optional<double> stage) {
  return figure.stage && stage && figure.stage != stage;
}

// Numbers come before text, and nothing comes last.
using SortValue = std::optional<std::variant<double, std::string>>;

SortValue SortValueOfText(const std::string& text) {
  if (const std::optional<double> number = ParseDouble(text); number && std::isfinite(*number))
    return *number;
  return text.empty() ? SortValue() : text;
}

class Tabulator {
 public:
  Tabulator(RunHistory history, const v1::GetRunTableRequest& request, const v1::Policy& policy)
      : history_(std::move(history)),
        request_(request),
        policy_(policy),
        rows_(history_.runs.size()) {
    std::iota(rows_.rbegin(), rows_.rend(), 0);
  }

  absl::StatusOr<v1::RunTable> Tabulate(const RunHistory& baseline) && {
    for (const v1::MetricColumn& asked : request_.metrics())
      RETURN_IF_ERROR(AddColumns(asked).status());
    const size_t asked_columns = figures_.size();
    for (const v1::Budget& bound : request_.where()) RETURN_IF_ERROR(KeepWithin(bound));
    if (request_.pareto()) KeepFront(asked_columns);
    RETURN_IF_ERROR(Sort());
    AddRows(baseline);
    return std::move(table_);
  }

 private:
  // Returns the indices of those that it stands for, new or not.
  absl::StatusOr<std::vector<size_t>> AddColumns(const v1::MetricColumn& asked) {
    std::vector<size_t> indices;
    std::set<std::string> subjects;
    for (auto series = history_.series.lower_bound({asked.metric()});
         series != history_.series.end() && series->first.metric == asked.metric(); ++series)
      subjects.insert(series->first.subject);
    // A figure of the whole run is what its bare name means.
    if (asked.has_subject() || subjects.empty() || subjects.contains(""))
      subjects = {asked.subject()};
    for (const std::string& subject : subjects) {
      const std::string name = FigureName(asked.metric(), subject);
      indices.push_back(std::ranges::find(table_.columns(), name, &v1::MetricColumn::name) -
                        table_.columns().begin());
      if (indices.back() < figures_.size()) continue;
      if (figures_.size() == kMostColumns)
        return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                    "a table has at most {} columns of figures; name a subject, as in {}",
                    kMostColumns, Excerpt(name));
      v1::MetricColumn& column = *table_.add_columns() = asked;
      column.set_subject(subject);
      column.set_name(name);
      figures_.push_back(BestFigures(history_, column));
      Describe(figures_.back(), column);
    }
    return indices;
  }

  void Describe(const ColumnFigures& figures, v1::MetricColumn& column) {
    std::set<v1::Source> sources;
    for (const std::optional<TableFigure>& figure : figures) {
      if (figure) sources.insert(figure->source);
    }
    if (sources.empty() && !figures.empty())
      table_.add_notes(fmt::format("None of these runs has {}.", column.name()));
    const std::optional<double> latest = LatestStage(figures, rows_);
    const auto is_earlier = [&](const std::optional<TableFigure>& figure) {
      return figure && IsOfOtherStage(*figure, latest);
    };
    if (const int64_t count = std::ranges::count_if(figures, is_earlier); count > 0)
      table_.add_notes(
          fmt::format("In {}, {} is of an earlier stage of the build than in the others, and "
                      "cannot be compared with theirs.",
                      Counted(count, "run"), column.name()));
    if (sources.size() > 1)
      table_.add_notes(fmt::format(
          "{} comes from different sources in different runs, which can differ by themselves.",
          column.name()));
    const v1::Source source = sources.empty() ? v1::SOURCE_USER : *sources.begin();
    column.set_unit(std::string(catalog::KindOfMetric(column.metric(), source).unit));
    if (column.better() == v1::BETTER_UNSPECIFIED)
      column.set_better(TraitsOf({column.metric(), column.subject(), source}, policy_).better);
  }

  absl::Status KeepWithin(const v1::Budget& bound) {
    v1::MetricColumn asked;
    asked.set_metric(bound.metric());
    if (bound.has_subject()) asked.set_subject(bound.subject());
    ASSIGN_OR_RETURN(const std::vector<size_t> columns, AddColumns(asked));
    std::erase_if(rows_, [&](size_t run) {
      bool is_known = false;
      for (const size_t column : columns) {
        const std::optional<TableFigure>& figure = figures_[column][run];
        if (!figure) continue;
        if (!Meets(figure->value, bound.met_if(), bound.limit())) return true;
        is_known = true;
      }
      return !is_known;
    });
    return absl::OkStatus();
  }

  // Nothing if the run cannot be ranked.
  std::optional<std::vector<double>> CostsOf(
      size_t run, const std::vector<std::optional<double>>& stages) const {
    if (!WhyLeftOut(history_.runs[run]).empty()) return std::nullopt;
    std::vector<double> costs;
    for (size_t i = 0; i < stages.size(); ++i) {
      const std::optional<TableFigure>& figure = figures_[i][run];
      if (!figure || figure->quality != v1::QUALITY_GOOD || IsOfOtherStage(*figure, stages[i]))
        return std::nullopt;
      const bool should_rise = table_.columns(static_cast<int>(i)).better() == v1::BETTER_HIGHER;
      costs.push_back(should_rise ? -figure->value : figure->value);
    }
    return costs;
  }

  void KeepFront(size_t columns) {
    std::vector<std::optional<double>> stages(columns);
    for (size_t i = 0; i < columns; ++i) stages[i] = LatestStage(figures_[i], rows_);
    std::vector<size_t> ranked;
    std::vector<std::vector<double>> points;
    for (const size_t run : rows_) {
      std::optional<std::vector<double>> costs = CostsOf(run, stages);
      if (!costs) continue;
      ranked.push_back(run);
      points.push_back(*std::move(costs));
    }
    std::vector<std::string> goals;
    for (size_t i = 0; i < columns; ++i) {
      const v1::MetricColumn& column = table_.columns(static_cast<int>(i));
      goals.push_back((column.better() == v1::BETTER_HIGHER ? "higher " : "lower ") +
                      column.name());
      if (column.better() == v1::BETTER_NEITHER)
        table_.add_notes(fmt::format(
            "Nothing says which way {} is better, so lower is assumed; the policy can set that.",
            column.name()));
    }
    constexpr size_t kMostNamedGoals = 4;
    const std::string aim =
        goals.size() <= kMostNamedGoals
            ? fmt::format("{}", fmt::join(goals, " and "))
            : fmt::format("all {} columns at once; with so many, few runs beat another",
                          goals.size());
    table_.add_notes(
        fmt::format("The front among {}, for {}.", Counted(std::ssize(ranked), "run"), aim));
    if (ranked.size() < rows_.size())
      table_.add_notes(fmt::format(
          "Not ranked: {}. To be ranked, a run must have ended well, be neither excluded "
          "nor stale, and have a sound figure of the latest stage in each column.",
          Counted(std::ssize(rows_) - std::ssize(ranked), "run")));
    rows_.clear();
    for (const size_t index : ParetoFront(points)) rows_.push_back(ranked[index]);
  }

  // A metric needs no subject if it has only one column.
  google::protobuf::RepeatedPtrField<v1::MetricColumn>::const_iterator ColumnToSortBy() const {
    const auto& columns = table_.columns();
    const bool is_only_one =
        std::ranges::count(columns, request_.sort(), &v1::MetricColumn::metric) == 1;
    return std::ranges::find(columns, request_.sort(),
                             is_only_one ? &v1::MetricColumn::metric : &v1::MetricColumn::name);
  }

  absl::StatusOr<SortValue> SortValueOf(size_t index) const {
    const v1::Run& run = history_.runs[index];
    std::string_view key = request_.sort();
    const auto column = ColumnToSortBy();
    if (column != table_.columns().end()) {
      const std::optional<TableFigure>& figure = figures_[column - table_.columns().begin()][index];
      return figure ? SortValue(figure->value) : SortValue();
    }
    if (ConsumePrefix(key, "labels.")) {
      const auto label = run.labels().find(std::string(key));
      return label == run.labels().end() ? SortValue() : SortValueOfText(label->second);
    }
    if (key == "order") return SortValue(static_cast<double>(run.order()));
    if (key == "status") return SortValue(WordOf(run.status()));
    for (const auto& [name, text] : {std::pair("name", &run.name()),
                                     {"test", &run.test()},
                                     {"commit", &run.commit()},
                                     {"branch", &run.branch()},
                                     {"platform", &run.platform()}}) {
      if (key == name) return text->empty() ? SortValue() : SortValue(*text);
    }
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "cannot sort by '{}'; give a column with its subject, labels.KEY, name, test, "
                "commit, branch, platform, status or order",
                Excerpt(key));
  }

  absl::Status Sort() {
    if (request_.sort().empty()) return absl::OkStatus();
    std::vector<SortValue> values(history_.runs.size());
    for (const size_t run : rows_) {
      ASSIGN_OR_RETURN(values[run], SortValueOf(run));
    }
    std::ranges::stable_sort(rows_, [&](size_t a, size_t b) {
      if (!values[a] || !values[b]) return values[a].has_value() && !values[b].has_value();
      return request_.reverse() ? values[b] < values[a] : values[a] < values[b];
    });
    return absl::OkStatus();
  }

  void AddRows(const RunHistory& baseline) {
    std::vector<TableFigure> bases;
    for (int i = 0; i < table_.columns_size() && !baseline.runs.empty(); ++i) {
      const std::optional<TableFigure> base = BestFigures(baseline, table_.columns(i)).front();
      bases.push_back(base.value_or(TableFigure{.value = NAN}));
      if (base && base->quality != v1::QUALITY_GOOD)
        table_.add_notes(
            fmt::format("The baseline's {} is incomplete or wrong.", table_.columns(i).name()));
    }
    for (const size_t run : rows_) {
      v1::TableRun& row = *table_.add_runs();
      row.set_name(history_.runs[run].name());
      *row.mutable_run() = std::move(history_.runs[run]);
      for (size_t i = 0; i < figures_.size(); ++i) {
        const std::optional<TableFigure>& figure = figures_[i][run];
        const double value = figure ? figure->value : NAN;
        *row.add_values() = Cell(value).value();
        if (figure && figure->quality != v1::QUALITY_GOOD)
          row.add_doubtful_columns(static_cast<int32_t>(i));
        if (bases.empty()) continue;
        const double base =
            figure && IsOfOtherStage(*figure, bases[i].stage) ? NAN : bases[i].value;
        *row.add_change_pcts() =
            Cell(value == base ? 0 : 100 * (value - base) / std::abs(base)).value();
      }
    }
  }

  RunHistory history_;
  const v1::GetRunTableRequest& request_;
  const v1::Policy& policy_;
  // Indices of the runs to show.
  std::vector<size_t> rows_;
  // By column.
  std::vector<ColumnFigures> figures_;
  v1::RunTable table_;
};

}  // namespace

absl::StatusOr<v1::RunTable> TabulateRuns(RunHistory figures, const RunHistory& baseline,
                                          const v1::GetRunTableRequest& request,
                                          const v1::Policy& policy) {
  return Tabulator(std::move(figures), request, policy).Tabulate(baseline);
}

std::vector<size_t> ParetoFront(const std::vector<std::vector<double>>& points) {
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  // In this order, only an earlier point can beat a later one.
  std::ranges::sort(order, {},
                    [&](size_t index) -> const std::vector<double>& { return points[index]; });
  std::vector<size_t> front;
  for (const size_t index : order) {
    const auto beats_it = [&](size_t other) {
      return std::ranges::equal(points[other], points[index], std::less_equal()) &&
             points[other] != points[index];
    };
    if (std::ranges::none_of(front, beats_it)) front.push_back(index);
  }
  std::ranges::sort(front);
  return front;
}

}  // namespace fabscope::history

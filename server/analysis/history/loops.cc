#include "server/analysis/history/loops.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "base/paths.h"
#include "server/analysis/history/tolerance.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"
#include "server/model/loop_names.h"

namespace fabscope::history {
namespace {

// Follows the name of a loop that is gone, if another has taken it.
constexpr std::string_view kUntil = " (until ";

using FiguresOfLoops = std::vector<std::pair<SeriesKey, RunFigure>>;

// Takes the loops' series out of the history, and gives them by run, the newest first.
std::map<size_t, FiguresOfLoops, std::greater<>> TakeLoops(RunHistory& history) {
  std::map<size_t, FiguresOfLoops, std::greater<>> by_run;
  for (auto series = history.series.begin(); series != history.series.end();) {
    const auto& [key, figures] = *series;
    if (key.source != v1::SOURCE_REPORTED ||
        catalog::KindOfMetric(key.metric, key.source).subject_kind != catalog::SubjectKind::kLoop) {
      ++series;
      continue;
    }
    for (const RunFigure& figure : figures) by_run[figure.run].emplace_back(key, figure);
    series = history.series.erase(series);
  }
  return by_run;
}

// Leaves out the second name that 2020.2 gives a loop, after its module's instance.
build::MarkedLoops MarksOf(const FiguresOfLoops& figures) {
  build::MarkedLoops loops;
  for (const auto& [key, figure] : figures) {
    build::LoopMarks& marks = loops[key.subject];
    if (key.metric == metric_id::kLoopIi) marks.ii = figure.value;
    if (key.metric == metric_id::kLoopTripCount) marks.trip_count = figure.value;
  }
  std::erase_if(loops, [&loops](const auto& loop) {
    const std::string& name = loop.first;
    const size_t slash = name.find('/');
    if (slash == std::string::npos) return false;
    const std::string module = name.substr(0, slash);
    const auto has_loop = [&](const std::string& other) {
      return other != module && loops.contains(other + name.substr(slash));
    };
    return build::ModuleOfInstance(module, has_loop) != module;
  });
  return loops;
}

// Takes runs from the newest to the oldest.
class LoopFollower {
 public:
  // Returns what is in doubt between this run and the last one taken.
  std::vector<LoopInDoubt> Take(build::MarkedLoops own, std::string_view run) {
    const build::LoopMatch match = build::MatchLoops(own, later_);
    std::vector<LoopInDoubt> doubts;
    for (const std::string& name : match.may_be_worse) {
      const std::string& origin = match.possible_origins.at(name);
      doubts.push_back(
          {newest_names_.at(name), later_.at(name).ii, origin, own.at(origin).ii.value_or(0)});
    }
    const auto in_use = std::views::values(newest_names_);
    const std::set<std::string> taken(in_use.begin(), in_use.end());
    std::map<std::string, std::string> newest_names;
    for (const std::string& name : std::views::keys(own)) {
      if (const auto next = match.later_names.find(name); next != match.later_names.end()) {
        newest_names[name] = newest_names_.at(next->second);
      } else {
        newest_names[name] =
            taken.contains(name) ? fmt::format("{}{}{})", name, kUntil, run) : name;
      }
    }
    later_ = std::move(own);
    newest_names_ = std::move(newest_names);
    return doubts;
  }

  // By their names in the last run taken.
  const std::map<std::string, std::string>& newest_names() const { return newest_names_; }

 private:
  build::MarkedLoops later_;
  std::map<std::string, std::string> newest_names_;
};

}  // namespace

std::vector<LoopInDoubt> FollowRenamedLoops(std::span<RunHistory* const> parts) {
  LoopFollower follower;
  std::vector<LoopInDoubt> doubts;
  bool follows_last_part = false;
  for (RunHistory* part : std::views::reverse(parts)) {
    std::map<SeriesKey, std::vector<RunFigure>> followed;
    for (auto& [run, figures] : TakeLoops(*part)) {
      std::vector<LoopInDoubt> found =
          follower.Take(MarksOf(figures), BaseName(part->runs[run].name()));
      if (follows_last_part && part != parts.back()) doubts = std::move(found);
      follows_last_part = part == parts.back();
      for (auto& [key, figure] : figures) {
        const auto newest = follower.newest_names().find(key.subject);
        if (newest == follower.newest_names().end()) continue;
        key.subject = newest->second;
        followed[key].push_back(figure);
      }
    }
    for (auto& [key, figures] : followed) std::ranges::reverse(figures);
    part->series.merge(followed);
  }
  return doubts;
}

RunHistory FollowLoopsOfMetric(RunHistory loops, const std::string& metric,
                               const std::optional<std::string>& subject) {
  FollowRenamedLoops(std::array{&loops});
  std::erase_if(loops.series, [&](const auto& series) {
    const std::string& name = series.first.subject;
    return series.first.metric != metric ||
           (subject && name.substr(0, name.find(kUntil)) != *subject);
  });
  return loops;
}

void JudgeLoopsInDoubt(std::span<const LoopInDoubt> loops, const v1::Policy& policy,
                       std::vector<v1::CheckResult>& results) {
  for (const LoopInDoubt& loop : loops) {
    const SeriesKey key{std::string(metric_id::kLoopIi), loop.name, v1::SOURCE_REPORTED};
    if (!TraitsOf(key, policy).gated) continue;
    v1::CheckResult result = ResultOnFigure(key);
    result.set_outcome(v1::CHECK_OUTCOME_NO_VERDICT);
    if (loop.ii) result.set_value(*loop.ii);
    result.set_detail(fmt::format(
        "{}its function's loops changed, and nothing shows whether this is the one that had an II "
        "of {:g} as {}",
        loop.ii ? "" : "it has no II; ", loop.earlier_ii, loop.earlier_name));
    std::erase_if(results,
                  [&](const v1::CheckResult& other) { return other.name() == result.name(); });
    results.push_back(std::move(result));
  }
}

}  // namespace fabscope::history

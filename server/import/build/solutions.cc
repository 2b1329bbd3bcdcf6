#include "server/import/build/solutions.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/text.h"

namespace fabscope::build {
namespace {

using Reports = std::vector<const HlsReport*>;
using ModuleNames = std::set<std::string>;

const std::string& SubjectOfReport(const HlsReport* report) {
  return report->modules.front().name();
}

ModuleNames ModulesBelow(const HlsReport& report) {
  ModuleNames names(report.instantiated.begin(), report.instantiated.end());
  for (const Module& module : std::span(report.modules).subspan(1)) names.insert(module.name());
  return names;
}

// Those that a report declares, and the modules that no other uses.
ModuleNames TopsAmong(std::string_view folder, const Reports& reports, const ModuleNames& used) {
  ModuleNames tops;
  Reports unused;
  for (const HlsReport* report : reports) {
    if (report->is_of_top) tops.insert(SubjectOfReport(report));
    if (!used.contains(SubjectOfReport(report))) unused.push_back(report);
  }
  // HLS's own folder has one top, which holds all the other modules.
  if (folder.ends_with("syn/report") && !unused.empty()) {
    const auto size = [](const HlsReport* report) {
      return report->modules.front().resources().lut();
    };
    if (tops.empty()) tops.insert(SubjectOfReport(std::ranges::max(unused, {}, size)));
    return tops;
  }
  // A module's XML lists no instances, so nothing shows that its modules are used.
  const bool has_declared_top = !tops.empty();
  for (const HlsReport* report : unused) {
    const bool is_part = Contains(SubjectOfReport(report), "_Pipeline_") ||
                         (has_declared_top && report->source == HlsSource::kXml);
    if (!is_part) tops.insert(SubjectOfReport(report));
  }
  return tops;
}

Solution GatherSolution(const std::string& top,
                        const std::multimap<std::string, const HlsReport*>& by_subject) {
  Solution solution{.top = top};
  ModuleNames reached = {top};
  for (std::vector<std::string> waiting = {top}; !waiting.empty();) {
    const auto [first, last] = by_subject.equal_range(waiting.back());
    waiting.pop_back();
    for (auto at = first; at != last; ++at) {
      solution.reports.push_back(at->second);
      for (const std::string& name : ModulesBelow(*at->second)) {
        if (reached.insert(name).second) waiting.push_back(name);
      }
    }
  }
  return solution;
}

// A system estimate stands alone: it may lie beside the reports of another compile.
std::vector<Solution> SolutionsByFolder(const std::vector<HlsReport>& reports) {
  std::map<std::string_view, Reports> folders;
  ModuleNames used;
  std::vector<Solution> solutions;
  for (const HlsReport& report : reports) {
    used.merge(ModulesBelow(report));
    if (report.source == HlsSource::kEstimate) {
      solutions.push_back({.top = SubjectOfReport(&report), .reports = {&report}});
    } else {
      folders[FolderOf(report.file)].push_back(&report);
    }
  }
  for (const auto& [folder, own] : folders) {
    std::multimap<std::string, const HlsReport*> by_subject;
    for (const HlsReport* report : own) by_subject.emplace(SubjectOfReport(report), report);
    const ModuleNames tops = TopsAmong(folder, own, used);
    for (const std::string& top : tops)
      solutions.push_back(tops.size() == 1 ? Solution{.top = top, .reports = own}
                                           : GatherSolution(top, by_subject));
  }
  return solutions;
}

void SortReports(Solution& solution) {
  std::ranges::stable_sort(solution.reports, {}, [&](const HlsReport* report) {
    return std::tuple(SubjectOfReport(report) != solution.top, report->source, !report->is_of_top);
  });
}

std::optional<int64_t> DateOfSolution(const Solution& solution) {
  return std::ranges::max(solution.reports, {}, &HlsReport::date)->date;
}

bool HaveSameFigures(const Module& one, const Module& other) {
  // The summary counts a few LUTs more than the other reports.
  constexpr double kLutSlip = 8;
  const auto differ = [](std::optional<double> a, std::optional<double> b, double slip) {
    return a && b && std::abs(*a - *b) > slip;
  };
  return !differ(FABSCOPE_FIELD(one, latency_max), FABSCOPE_FIELD(other, latency_max), 0) &&
         !differ(FABSCOPE_FIELD(one.resources(), reg), FABSCOPE_FIELD(other.resources(), reg), 0) &&
         !differ(FABSCOPE_FIELD(one.resources(), lut), FABSCOPE_FIELD(other.resources(), lut),
                 kLutSlip);
}

// A folder that people filled may hold several syntheses of one top under other names.
void SplitOffRivals(Solution& solution, std::vector<Solution>& rivals) {
  const Module& top = solution.lead().modules.front();
  std::erase_if(solution.reports, [&](const HlsReport* report) {
    if (SubjectOfReport(report) != solution.top || HaveSameFigures(top, report->modules.front()))
      return false;
    rivals.push_back({.top = solution.top, .reports = {report}});
    return true;
  });
}

// A tree may have a compile for emulation beside the one that was linked.
bool IsForEmulation(const Solution& solution) { return Contains(solution.lead().file, "hw_emu"); }

void Absorb(const Solution& other, Solution& chosen, Diagnostics& diagnostics) {
  if (HaveSameFigures(chosen.lead().modules.front(), other.lead().modules.front())) {
    chosen.reports.insert(chosen.reports.end(), other.reports.begin(), other.reports.end());
    return SortReports(chosen);
  }
  const std::optional<int64_t> date = DateOfSolution(other);
  if ((date && date < DateOfSolution(chosen)) ||
      (IsForEmulation(other) && !IsForEmulation(chosen))) {
    diagnostics.Count(
        kStaleFile, {other.lead().file},
        "its figures for {} are ignored for those of {}; upload each solution by itself",
        chosen.top, chosen.lead().file);
    return;
  }
  chosen.is_disputed = true;
  diagnostics.Count(
      kStaleFile, {other.lead().file},
      "it and {} are of different syntheses of {}, and nothing shows which was built, "
      "so the function's latency and area are unknown",
      chosen.lead().file, chosen.top);
}

}  // namespace

std::vector<Solution> ChooseSolutions(const std::vector<HlsReport>& reports,
                                      Diagnostics& diagnostics) {
  std::vector<Solution> all = SolutionsByFolder(reports);
  std::vector<Solution> rivals;
  for (Solution& solution : all) {
    SortReports(solution);
    SplitOffRivals(solution, rivals);
  }
  all.insert(all.end(), rivals.begin(), rivals.end());
  std::ranges::stable_sort(all, std::greater(), [](const Solution& solution) {
    return std::tuple(!IsForEmulation(solution), solution.lead().source != HlsSource::kEstimate,
                      DateOfSolution(solution));
  });
  std::map<std::string, Solution> by_top;
  for (const Solution& solution : all) {
    const auto [chosen, is_first] = by_top.try_emplace(solution.top, solution);
    if (!is_first) Absorb(solution, chosen->second, diagnostics);
  }
  std::vector<Solution> chosen;
  chosen.reserve(by_top.size());
  for (auto& [top, solution] : by_top) chosen.push_back(std::move(solution));
  return chosen;
}

}  // namespace fabscope::build

// Joins what the reports of one solution say about each module and loop.
#include <algorithm>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"
#include "server/import/build/solutions.h"
#include "server/import/past_limit.h"
#include "server/model/loop_names.h"

namespace fabscope::build {
namespace {

// One module, by the source that describes it.
using ModuleViews = std::map<HlsSource, const Module*>;

// A tag of the XML has lost the spaces of its loop's name.
std::string LoopKey(std::string name) {
  std::erase(name, ' ');
  return name;
}

// Adds what only `other` knows about the loops, where both have as many of a name.
void CompleteLoops(const Module& other, Module& module) {
  std::map<std::string, std::pair<std::vector<Loop*>, std::vector<const Loop*>>> by_name;
  for (Loop& loop : *module.mutable_loops()) by_name[LoopKey(loop.name())].first.push_back(&loop);
  for (const Loop& loop : other.loops()) by_name[LoopKey(loop.name())].second.push_back(&loop);
  for (const auto& [name, loops] : by_name) {
    const auto& [own, others] = loops;
    for (size_t i = 0; own.size() == others.size() && i < own.size(); ++i) {
      Loop joined = *others[i];
      joined.MergeFrom(*own[i]);
      joined.set_depth(own[i]->depth());
      *own[i] = std::move(joined);
    }
  }
}

Module JoinViews(const ModuleViews& views) {
  using enum HlsSource;
  Module module = *views.begin()->second;
  module.clear_loops();
  if (views.contains(kSummary)) *module.mutable_pipeline() = views.at(kSummary)->pipeline();
  // Only the module's own text has the target II.
  for (const HlsSource source : {kModuleText, kSummary, kXml}) {
    if (!views.contains(source)) continue;
    const Module& view = *views.at(source);
    if (module.loops().empty()) *module.mutable_loops() = view.loops();
    CompleteLoops(view, module);
  }
  return module;
}

class SynthesisMaker {
 public:
  explicit SynthesisMaker(const Solution& solution) {
    for (const HlsReport* report : solution.reports) {
      synthesis_.set_has_all_modules(synthesis_.has_all_modules() || report->lists_all_modules);
      if (synthesis_.device().empty()) synthesis_.set_device(report->device);
      if (!synthesis_.available().has_lut()) *synthesis_.mutable_available() = report->available;
      if (report->source == HlsSource::kSummary && summary_ == nullptr) summary_ = report;
      if (report->source == HlsSource::kModuleText)
        instantiated_[report->modules.front().name()] = report->instantiated;
      if (report->source == HlsSource::kSummary) continue;
      for (const Module& module : report->modules)
        views_[module.name()].emplace(report->source, &module);
    }
    synthesis_.set_file(solution.lead().file);
    synthesis_.set_is_disputed(solution.is_disputed);
    if (summary_ != nullptr) AddModulesOfSummary();
    AddTreeOfReports(solution.top);
    for (const auto& [name, views] : views_) Add(name, 1);
  }

  Synthesis Take() && { return std::move(synthesis_); }

 private:
  // Null if the module was added before.
  Module* Add(const std::string& name, int32_t depth) {
    if (!views_.contains(name) || added_.contains(name)) return nullptr;
    Module& module = *synthesis_.add_modules();
    module = JoinViews(views_.at(name));
    module.set_name(name);
    module.set_depth(synthesis_.modules_size() == 1 ? 0 : std::max(depth, 1));
    return added_[name] = &module;
  }

  void AddModulesOfSummary() {
    const auto is_module = [this](const std::string& name) { return views_.contains(name); };
    for (const Module& listed : summary_->modules) {
      const bool is_top = synthesis_.modules().empty();
      const std::string name = is_top ? listed.name() : ModuleOfInstance(listed.name(), is_module);
      views_[name].emplace(HlsSource::kSummary, &listed);
      Add(name, listed.depth());
      if (name != listed.name()) added_.at(name)->add_summary_names(listed.name());
    }
  }

  void AddTreeOfReports(const std::string& top) {
    bool has_every_report = true;
    for (std::vector<std::pair<std::string, int32_t>> waiting = {{top, 0}}; !waiting.empty();) {
      const auto [name, depth] = waiting.back();
      waiting.pop_back();
      has_every_report = has_every_report && instantiated_.contains(name);
      if (Add(name, depth) == nullptr || !instantiated_.contains(name)) continue;
      const std::vector<std::string>& children = instantiated_.at(name);
      for (auto child = children.rbegin(); child != children.rend(); ++child)
        waiting.emplace_back(*child, depth + 1);
    }
    if (summary_ == nullptr && has_every_report) synthesis_.set_has_all_modules(true);
  }

  Synthesis synthesis_;
  const HlsReport* summary_ = nullptr;
  std::map<std::string, ModuleViews> views_;
  std::map<std::string, std::vector<std::string>> instantiated_;
  std::map<std::string, Module*> added_;
};

// A message counts only if it has the II that the report has, as the log may be of another compile.
void AddLoggedCauses(const std::vector<LoggedPipeline>& logged, BuildFacts& build) {
  std::map<std::tuple<std::string, std::string, double>, Pipeline> by_place;
  for (const auto& [module, loop, pipeline] : logged)
    by_place[{module, loop, pipeline.ii()}].MergeFrom(pipeline);
  const auto complete = [&](const std::string& module, const std::string& loop, double ii,
                            Pipeline& pipeline) {
    if (const auto found = by_place.find({module, loop, ii}); found != by_place.end())
      pipeline.MergeFrom(found->second);
  };
  for (Synthesis& synthesis : *build.mutable_syntheses()) {
    for (Module& module : *synthesis.mutable_modules()) {
      complete(module.name(), "", module.interval_max(), *module.mutable_pipeline());
      for (Loop& loop : *module.mutable_loops())
        complete(module.name(), loop.name(), loop.pipeline().ii(), *loop.mutable_pipeline());
    }
  }
}

// The text names no function, so the file's name does, or else the one synthesis that is nearest.
std::string FunctionOfCosimulation(std::string_view file, const BuildFacts& build) {
  std::string_view stem = BaseName(file);
  const bool is_named = ConsumeSuffix(stem, "_cosim.rpt") && stem != "hls";
  if (is_named && (build.syntheses().empty() || FindSynthesis(build, stem) != nullptr))
    return std::string(stem);
  std::map<size_t, std::vector<std::string>> by_distance;
  for (const Synthesis& synthesis : build.syntheses())
    by_distance[FolderDistance(FolderOf(file), FolderOf(synthesis.file()))].push_back(
        synthesis.modules(0).name());
  const bool is_clear = !by_distance.empty() && by_distance.begin()->second.size() == 1;
  return is_clear ? by_distance.begin()->second.front() : "";
}

// A new synthesis leaves the last co-simulation's report in place. Only HLS's own reports beside it
// date that synthesis, since v++ writes the same figures again later. Nothing if a date is unknown.
std::optional<bool> IsOlderThanItsSynthesis(const CosimulationReport& report,
                                            const std::vector<Solution>& solutions) {
  const auto solution = std::ranges::find(solutions, report.result.function(), &Solution::top);
  if (!report.date || solution == solutions.end()) return std::nullopt;
  std::set<std::pair<size_t, int64_t>> dates_by_distance;
  for (const HlsReport* own : solution->reports) {
    if (own->source == HlsSource::kEstimate || !own->date) continue;
    dates_by_distance.emplace(FolderDistance(FolderOf(own->file), FolderOf(report.result.file())),
                              *own->date);
  }
  if (dates_by_distance.empty()) return std::nullopt;
  return *report.date < dates_by_distance.begin()->second;
}

// Several solutions have one each, and that of the chosen one lies nearest to its reports.
void AddCosimulations(std::vector<CosimulationReport> reports,
                      const std::vector<Solution>& solutions, BuildFacts& build) {
  for (CosimulationReport& report : reports) {
    report.result.set_function(FunctionOfCosimulation(report.result.file(), build));
    if (const std::optional<bool> is_stale = IsOlderThanItsSynthesis(report, solutions))
      report.result.set_is_stale(*is_stale);
  }
  std::ranges::stable_sort(reports, {}, [&](const CosimulationReport& report) {
    const Synthesis* synthesis = FindSynthesis(build, report.result.function());
    return synthesis == nullptr
               ? 0
               : FolderDistance(FolderOf(synthesis->file()), FolderOf(report.result.file()));
  });
  std::set<std::string> functions;
  for (const auto& [result, date] : reports) {
    if (functions.insert(result.function()).second) *build.add_cosimulations() = result;
  }
}

}  // namespace

absl::Status AddHlsReport(Import& import, HlsReport report) {
  constexpr int64_t kCellsPerRow = 5;
  auto& files = import.Shared<HlsFiles>();
  for (const Module& module : report.modules) files.rows += 1 + module.loops_size();
  if (files.rows * kCellsPerRow > import.limits().reported_cells) {
    return PastLimit(&Limits::reported_cells, "HLS's reports have more than {} modules and loops",
                     import.limits().reported_cells / kCellsPerRow);
  }
  files.reports.push_back(std::move(report));
  return absl::OkStatus();
}

void AssembleSyntheses(Import& import) {
  const auto& files = import.Shared<HlsFiles>();
  if (files.reports.empty() && files.cosimulations.empty()) return;
  BuildFacts& build = *import.profile().mutable_build();
  const std::vector<Solution> solutions = ChooseSolutions(files.reports, import.diagnostics());
  for (const Solution& solution : solutions)
    *build.add_syntheses() = SynthesisMaker(solution).Take();
  AddLoggedCauses(files.logged, build);
  AddCosimulations(files.cosimulations, solutions, build);
}

}  // namespace fabscope::build

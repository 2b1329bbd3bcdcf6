#include "server/analysis/history/subjects.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "server/analysis/history/points.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"
#include "server/catalog/xrt.h"

namespace fabscope::history {
namespace {

using catalog::Combine;
using catalog::SubjectKind;
using Names = std::set<std::string>;

// For units whose names do not show their kernel.
constexpr std::string_view kOtherUnits = "other units";

SubjectKind KindOfSubject(const SeriesKey& key) {
  return catalog::KindOfMetric(key.metric, key.source).subject_kind;
}

Combine CombineOfUnits(const SeriesKey& key) {
  if (KindOfSubject(key) != SubjectKind::kComputeUnit) return Combine::kNever;
  return catalog::FindMetric(key.metric)->measure.combine;
}

// The linker calls a kernel's units `KERNEL_1` and so on, unless it is told otherwise.
std::string KernelOfUnit(const std::string& unit, const Names& kernels) {
  for (size_t end = unit.size(); end != std::string::npos && end > 0;
       end = unit.rfind('_', end - 1)) {
    if (kernels.contains(unit.substr(0, end))) return unit.substr(0, end);
  }
  const size_t last_letter = unit.find_last_not_of("0123456789");
  if (last_letter > 0 && last_letter < unit.size() - 1 && unit[last_letter] == '_')
    return unit.substr(0, last_letter);
  return kernels.size() == 1 ? *kernels.begin() : std::string(kOtherUnits);
}

// By run, how often each subject ran, if at all.
using CallsByRun = std::vector<std::map<std::string, double>>;

CallsByRun CallsOfSubjects(const RunHistory& history, SubjectKind kind) {
  CallsByRun calls(history.runs.size());
  for (const auto& [key, figures] : history.series) {
    const catalog::MetricKind metric = catalog::KindOfMetric(key.metric, key.source);
    if (metric.subject_kind != kind || metric.calls.count != key.metric) continue;
    for (const RunFigure& figure : figures) {
      if (figure.value > 0 && WhyLeftOut(history.runs[figure.run]).empty())
        calls[figure.run].try_emplace(key.subject, figure.value);
    }
  }
  return calls;
}

// By run. Where a run has only units, they tell its kernels.
std::vector<Names> KernelsOfRuns(const RunHistory& history) {
  const CallsByRun enqueues = CallsOfSubjects(history, SubjectKind::kKernel);
  const CallsByRun executions = CallsOfSubjects(history, SubjectKind::kComputeUnit);
  std::vector<Names> kernels(history.runs.size());
  for (size_t run = 0; run < kernels.size(); ++run) {
    for (const auto& [kernel, count] : enqueues[run]) kernels[run].insert(kernel);
    if (!kernels[run].empty()) continue;
    for (const auto& [unit, count] : executions[run]) kernels[run].insert(KernelOfUnit(unit, {}));
  }
  return kernels;
}

std::vector<std::string> OnlyIn(const Names& these, const Names& others) {
  std::vector<std::string> only;
  std::ranges::set_difference(these, others, std::back_inserter(only));
  return only;
}

// As in a diff, one kernel that goes just as one other comes was renamed. Kernels that take turns
// were not.
std::map<std::string, std::string> FindRenames(const RunHistory& history,
                                               const std::vector<Names>& kernels) {
  std::map<std::string, std::pair<size_t, size_t>> lives;
  std::vector<size_t> runs;
  for (size_t run = 0; run < kernels.size(); ++run) {
    for (const std::string& kernel : kernels[run])
      lives.try_emplace(kernel, run, run).first->second.second = run;
    if (!kernels[run].empty()) runs.push_back(run);
  }
  std::map<std::string, std::string> renames;
  for (size_t i = runs.size(); i-- > 1;) {
    const size_t before = runs[i - 1];
    const size_t after = runs[i];
    const std::string_view commit = ExactCommitOf(history.runs[before]);
    const bool are_repeats = !commit.empty() && commit == ExactCommitOf(history.runs[after]);
    const std::vector<std::string> gone = OnlyIn(kernels[before], kernels[after]);
    const std::vector<std::string> come = OnlyIn(kernels[after], kernels[before]);
    if (are_repeats || gone.size() != 1 || come.size() != 1) continue;
    if (lives[gone.front()].second != before || lives[come.front()].first != after) continue;
    const auto renamed_again = renames.find(come.front());
    renames[gone.front()] = renamed_again == renames.end() ? come.front() : renamed_again->second;
  }
  return renames;
}

void Rename(const Names& kernels, RunHistory& history, SubjectChanges& changes) {
  std::map<SeriesKey, std::vector<RunFigure>> renamed;
  for (auto& [old_key, figures] : history.series) {
    SeriesKey key = old_key;
    const std::string kernel = KernelOfUnit(key.subject.substr(0, key.subject.find('/')), kernels);
    const auto rename = changes.renamed_kernels.find(kernel);
    if (rename != changes.renamed_kernels.end() && key.subject.starts_with(kernel) &&
        KindOfSubject(key) != SubjectKind::kOther) {
      key.subject.replace(0, kernel.size(), rename->second);
      changes.successors[old_key.subject] = key.subject;
    }
    std::vector<RunFigure>& joined = renamed[key];
    joined.insert(joined.end(), figures.begin(), figures.end());
    std::ranges::stable_sort(joined, {}, &RunFigure::run);
  }
  history.series = std::move(renamed);
}

// Those whose work is not shared out among the same units in the same way in every run.
Names KernelsToPool(const RunHistory& history, const Names& kernels) {
  using Shares = std::map<std::string, double>;
  std::map<std::string, Shares> first_seen;
  Names pooled;
  for (const Shares& of_run : CallsOfSubjects(history, SubjectKind::kComputeUnit)) {
    std::map<std::string, Shares> by_kernel;
    for (const auto& [unit, calls] : of_run) by_kernel[KernelOfUnit(unit, kernels)][unit] = calls;
    for (auto& [kernel, shares] : by_kernel) {
      if (shares.size() == 1) shares.begin()->second = 0;
      if (first_seen.try_emplace(kernel, shares).first->second != shares) pooled.insert(kernel);
    }
  }
  return pooled;
}

struct PooledFigure {
  void Add(const RunFigure& figure, double calls, Combine combine) {
    if (figure.quality != v1::QUALITY_GOOD) quality = figure.quality;
    weight += calls;
    if (combine == Combine::kLeast) {
      value = std::fmin(value, figure.value);
    } else if (combine == Combine::kGreatest) {
      value = std::fmax(value, figure.value);
    } else {
      const double part = combine == Combine::kMeanByCount ? calls * figure.value : figure.value;
      value = std::isnan(value) ? part : value + part;
    }
  }

  double Value(Combine combine) const {
    return combine == Combine::kMeanByCount && weight > 0 ? value / weight : value;
  }

  double value = NAN;
  double weight = 0;
  v1::Quality quality = v1::QUALITY_GOOD;
};

void Pool(const Names& kernels, RunHistory& history, SubjectChanges& changes) {
  CallsByRun calls = CallsOfSubjects(history, SubjectKind::kComputeUnit);
  std::map<SeriesKey, std::map<size_t, PooledFigure>> pools;
  for (auto& [key, figures] : history.series) {
    const Combine combine = CombineOfUnits(key);
    const std::string kernel = KernelOfUnit(key.subject, kernels);
    if (combine == Combine::kNever || !changes.pooled_kernels.contains(kernel)) continue;
    changes.successors[key.subject] = kernel;
    std::map<size_t, PooledFigure>& pool = pools[{key.metric, kernel, key.source}];
    for (const RunFigure& figure : figures)
      pool[figure.run].Add(figure, calls[figure.run][key.subject], combine);
    figures.clear();
  }
  for (const auto& [key, pool] : pools) {
    for (const auto& [run, figure] : pool)
      history.series[key].push_back({run, figure.Value(CombineOfUnits(key)), figure.quality});
  }
  std::erase_if(history.series, [](const auto& series) { return series.second.empty(); });
}

Names EnqueuedKernels(const RunHistory& history) {
  Names kernels;
  for (const auto& [key, figures] : history.series) {
    if (key.metric == metric_id::kKernelEnqueues) kernels.insert(key.subject);
  }
  return kernels;
}

}  // namespace

bool SubjectChanges::IsPooled(const SeriesKey& key) const {
  return pooled_kernels.contains(key.subject) && CombineOfUnits(key) != Combine::kNever;
}

v1::Policy SubjectChanges::Carry(v1::Policy policy) const {
  google::protobuf::RepeatedPtrField<v1::MetricSetting> settings;
  for (const v1::MetricSetting& setting : policy.metrics()) {
    *settings.Add() = setting;
    for (const auto& [former, successor] : successors) {
      if (!setting.has_subject() || !MatchesWhole(former, setting.subject())) continue;
      v1::MetricSetting& carried = *settings.Add() = setting;
      carried.set_subject(successor);
    }
  }
  *policy.mutable_metrics() = std::move(settings);
  return policy;
}

SubjectChanges AlignSubjects(RunHistory& history) {
  SubjectChanges changes{.renamed_kernels = FindRenames(history, KernelsOfRuns(history))};
  if (!changes.renamed_kernels.empty()) Rename(EnqueuedKernels(history), history, changes);
  const Names kernels = EnqueuedKernels(history);
  changes.pooled_kernels = KernelsToPool(history, kernels);
  if (!changes.pooled_kernels.empty()) Pool(kernels, history, changes);
  return changes;
}

std::string RenameNote(const std::string& old_name, const std::string& new_name) {
  return fmt::format("{} is taken to be {} renamed, as no other kernel came or went.", new_name,
                     old_name);
}

}  // namespace fabscope::history

#include "server/import/gprof/attribution.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <elf.h>
#include <fmt/core.h>

#include "base/text.h"
#include "server/import/gprof/propagation.h"

namespace fabscope::gprof {
namespace {

bool CountsCalls(const Symbol& symbol) {
  constexpr std::array<std::string_view, 6> kNames = {
      "mcount", "_mcount", "__mcount", "__mcount_internal", "_gprof_mcount", "__mcleanup"};
  return std::ranges::count(kNames, symbol.name) > 0;
}

// In units of two bytes, with gprof's rounding. Functions that share a bin share its samples.
void SpreadSamples(const Histogram& histogram, const CodeMap& code, std::vector<double>& samples) {
  const uint64_t units = std::max<uint64_t>((histogram.range.end - histogram.range.start) / 2, 1);
  const double scale = static_cast<double>(units) / static_cast<double>(histogram.bins.size());
  const auto edge = [&](size_t bin) {
    return histogram.range.start / 2 + static_cast<uint64_t>(scale * static_cast<double>(bin));
  };
  const auto end_of = [](const Symbol& symbol) { return (symbol.address + symbol.size) / 2; };
  size_t first = std::ranges::upper_bound(code, edge(0), {}, end_of) - code.begin();
  for (size_t bin = 0; bin < histogram.bins.size(); ++bin) {
    if (histogram.bins[bin] == 0) continue;
    const uint64_t low = edge(bin);
    const uint64_t high = edge(bin + 1);
    while (first < code.size() && end_of(code[first]) <= low) ++first;
    for (size_t i = first; i < code.size() && code[i].address / 2 < high; ++i) {
      const uint64_t overlap = std::min(high, end_of(code[i])) - std::max(low, code[i].address / 2);
      samples[i] += static_cast<double>(histogram.bins[bin]) * static_cast<double>(overlap) / scale;
    }
  }
}

struct CodeCall {
  std::pair<size_t, size_t> ends;
  int64_t count = 0;
};

std::optional<size_t> FindCallee(const CodeMap& code, uint64_t address) {
  const std::optional<size_t> found = FindSymbol(code, address);
  // A label in assembly is part of the function before it.
  constexpr size_t kMaxLabels = 64;
  for (size_t back = 0; found && back <= std::min(*found, kMaxLabels); ++back) {
    if (code[*found - back].type == STT_FUNC) return *found - back;
  }
  return found;
}

// One for each caller and callee, in their order.
std::vector<CodeCall> ResolveCalls(const Gmon& gmon, const CodeMap& code) {
  std::vector<bool> counts_calls(code.size());
  for (size_t i = 0; i < code.size(); ++i) counts_calls[i] = CountsCalls(code[i]);
  std::vector<CodeCall> sites;
  sites.reserve(gmon.arcs.size());
  for (const Arc& arc : gmon.arcs) {
    const std::optional<size_t> caller = FindSymbol(code, arc.from);
    const std::optional<size_t> callee = FindCallee(code, arc.to);
    if (caller && callee && arc.count > 0 && !counts_calls[*caller] && !counts_calls[*callee])
      sites.push_back({{*caller, *callee}, arc.count});
  }
  std::ranges::sort(sites, {}, &CodeCall::ends);
  std::vector<CodeCall> calls;
  for (const CodeCall& site : sites) {
    if (calls.empty() || calls.back().ends != site.ends) calls.push_back({site.ends});
    calls.back().count += site.count;
  }
  return calls;
}

void DescribeSamples(double all, double in_functions, double in_profiler,
                     v1::FunctionProfile& about) {
  about.set_samples(all - in_profiler);
  if (in_profiler > 0.001 * all) {
    about.add_notes(
        fmt::format("The counting of calls took {:.1f} % of the samples; they are left out.",
                    100 * in_profiler / all));
  }
  if (const double outside = about.samples() - in_functions; outside > 0.001 * all) {
    about.add_notes(fmt::format("{:.1f} % of the samples lie in code without a symbol.",
                                100 * outside / about.samples()));
  }
}

}  // namespace

stored::v1::CallProfile Attribute(const Gmon& gmon, const CodeMap& code) {
  std::vector<double> samples(code.size());
  int64_t all_samples = 0;
  for (const Histogram& histogram : gmon.histograms) {
    SpreadSamples(histogram, code, samples);
    all_samples += std::reduce(histogram.bins.begin(), histogram.bins.end());
  }
  const std::vector<CodeCall> calls = ResolveCalls(gmon, code);
  std::vector<bool> in_call(code.size());
  for (const CodeCall& call : calls) in_call[call.ends.first] = in_call[call.ends.second] = true;

  stored::v1::CallProfile profile;
  v1::FunctionProfile& about = *profile.mutable_about();
  about.set_unit(v1::TIME_UNIT_NANOSECONDS);
  if (!gmon.histograms.empty()) about.set_samples_per_second(gmon.histograms.front().rate);
  const double sample_ns =
      gmon.histograms.empty() ? 0 : 1e9 / static_cast<double>(about.samples_per_second());
  std::vector<int32_t> index(code.size());
  double in_functions = 0;
  double in_profiler = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    if (samples[i] == 0 && !in_call[i]) continue;
    (CountsCalls(code[i]) ? in_profiler : in_functions) += samples[i];
    if (CountsCalls(code[i])) continue;
    index[i] = profile.functions_size();
    stored::v1::CallProfile::Function& function = *profile.add_functions();
    function.set_name(ToText(code[i].name));
    function.set_file(ToText(code[i].file));
    function.set_address(code[i].address);
    function.set_self_time(samples[i] * sample_ns);
  }
  for (const CodeCall& call : calls) {
    profile.mutable_calls()->add_callers(index[call.ends.first]);
    profile.mutable_calls()->add_callees(index[call.ends.second]);
    profile.mutable_calls()->add_counts(call.count);
  }
  DescribeSamples(static_cast<double>(all_samples), in_functions, in_profiler, about);
  about.set_total_time(about.samples() * sample_ns);
  Propagate(profile);
  return profile;
}

}  // namespace fabscope::gprof

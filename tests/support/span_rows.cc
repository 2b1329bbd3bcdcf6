#include "tests/support/span_rows.h"

#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "server/analysis/diff/diff.h"
#include "server/analysis/summary/metrics.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {

Files TraceOf(const SpanRows& rows) {
  constexpr size_t kFirstString = 100;
  Vtf trace{.structure = "Group_Start,OpenCL Host Trace\n"};
  std::map<std::string, size_t> strings;
  int row = 0;
  int64_t id = 1;
  for (const auto& [label, spans] : rows) {
    const bool enqueues = Contains(label, ":");
    trace.structure += fmt::format("Group_Start,{0}\nStatic_Row,{1},{2},\nGroup_End,{0}\n",
                                   enqueues ? "Kernel Enqueues" : "OpenCL API Calls", ++row, label);
    for (const NamedSpan& span : spans) {
      const size_t string =
          strings.try_emplace(span.name, kFirstString + strings.size()).first->second;
      trace.events +=
          Events(id, span.start, span.end, row,
                 fmt::format("{},{}", enqueues ? "KERNEL_ENQUEUE" : "API_CALL", string));
      id += 2;
    }
  }
  trace.structure += "Group_End,OpenCL Host Trace\n";
  for (const auto& [name, string] : strings)
    trace.more_strings += fmt::format("{},{}\n", string, name);
  return {{"opencl_trace.csv", trace.Text()}};
}

NamedSpans RandomSpans(std::mt19937_64& random, size_t count, int names) {
  NamedSpans spans(count);
  int64_t now = kMs;
  for (NamedSpan& span : spans) {
    span.name = fmt::format("n{}", random() % names);
    span.start = now + 1 + static_cast<int64_t>(random() % 50'000);
    span.end = now = span.start + 2 + static_cast<int64_t>(random() % 50'000);
  }
  return spans;
}

NamedSpans RegularSpans(const std::string& name, int64_t first_start, int64_t period,
                        int64_t duration, int count) {
  NamedSpans spans;
  for (int64_t start = first_start; std::ssize(spans) < count; start += period)
    spans.push_back({name, start, start + duration});
  return spans;
}

NamedSpans Shifted(NamedSpans spans, int64_t by) {
  for (NamedSpan& span : spans) span = {span.name, span.start + by, span.end + by};
  return spans;
}

absl::StatusOr<v1::Diff> DiffOf(const MemoryRun& base, const MemoryRun& candidate,
                                const std::string& comparison) {
  v1::CompareRunsRequest request;
  RETURN_IF_ERROR(FromJson(comparison, *request.mutable_comparison()));
  ASSIGN_OR_RETURN(const diff::DiffPlan plan,
                   diff::DiffPlan::Make({&base, &candidate}, request.comparison(), Limits()));
  const auto figures_of = [](const MemoryRun& run) {
    return diff::RunFigures{run.traced(), DeriveMetrics(run.profile(), run.traced())};
  };
  return Compare(plan, {figures_of(base), figures_of(candidate)}, request);
}

std::vector<v1::SpanPair> PairsOf(const MemoryRun& base, const MemoryRun& candidate,
                                  const v1::ListSpanPairsRequest& request, int page_size) {
  const diff::DiffPlan plan =
      diff::DiffPlan::Make({&base, &candidate}, request.comparison(), Limits()).value();
  std::vector<v1::SpanPair> pairs;
  diff::AlignedGroup last;
  for (std::optional<diff::PairPosition> next = diff::PairPosition(); next;) {
    const diff::PairPage page = ListPairs(plan, request, *next, page_size, last).value();
    pairs.insert(pairs.end(), page.response.pairs().begin(), page.response.pairs().end());
    next = page.next;
  }
  return pairs;
}

}  // namespace fabscope::testing

// Reads an HTTP request as the gateway does, and answers what needs no database. An input has one
// field of HttpRequest on each line.
#include "base/loopback.h"
#include "base/status.h"
#include "base/text.h"
#include "client/cli/arguments.h"
#include "server/analysis/diff/diff.h"
#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/stalls/stall_list.h"
#include "server/analysis/summary/summary.h"
#include "server/analysis/timeline/export.h"
#include "server/analysis/timeline/timeline.h"
#include "server/analysis/trace/trigger.h"
#include "server/api/addresses.h"
#include "server/api/plain_routes.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/service/run_filter.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/bundle.h"
#include "tests/support/every_question.h"

namespace fabscope::testing {
namespace {

template <typename Message>
void Examine(const absl::StatusOr<Message>& answer) {
  if (answer.ok()) RequireNo(FlawOf(*answer));
}

void Answer(const MemoryRun& run, const v1::GetSummaryRequest& request) {
  if (CheckSpanFilter(request.filter(), {}).ok()) Examine(Summarize(run, run.traced(), request));
}

void Answer(const MemoryRun& run, const v1::GetTimelineRequest& request) {
  if (CheckSpanFilter(request.filter(), {}).ok()) run.Timeline(request).IgnoreError();
}

void Answer(const MemoryRun& run, const v1::ExportTraceRequest& request) {
  if (!CheckSpanFilter(request.filter(), {}).ok()) return;
  ExportSpans(run, request, "run", [](const v1::FileChunk&) {
    return absl::OkStatus();
  }).IgnoreError();
}

void Answer(const MemoryRun& run, v1::ListStallsRequest request) {
  const absl::StatusOr<v1::Window> window = ResolveWindow(run, request.window());
  if (!window.ok() || !run.profile().has_array()) return;
  *request.mutable_window() = *window;
  stalls::FindStalls(run, request, {.limit = 5}).IgnoreError();
}

void Answer(const MemoryRun& run, const v1::PlanCaptureRequest& request) {
  if (run.profile().has_array()) Examine(stalls::PlanNextCapture(run, request));
}

void Answer(const MemoryRun& run, const v1::CompareRunsRequest& request) {
  if (!CheckComparison(request.comparison(), {}).ok()) return;
  const auto plan = diff::DiffPlan::Make({&run, &run}, request.comparison(), {});
  const diff::RunFigures figures{.traced = run.traced()};
  if (plan.ok()) Examine(Compare(*plan, {figures, figures}, request));
}

void Answer(const MemoryRun& /*run*/, const v1::ListRunsRequest& request) {
  ParseProjectName(request.parent()).IgnoreError();
  ParseRunFilter(request.filter(), {}).IgnoreError();
  Page::Of(request).IgnoreError();
}

void Answer(const MemoryRun& /*run*/, const v1::CreateUploadRequest& request) {
  CheckRequest(request, {}).IgnoreError();
}

// The command line's own small parsers get the name too.
void Answer(const MemoryRun& /*run*/, const v1::GetRunRequest& request) {
  ParseResourceName(request.name(), "runs").IgnoreError();
  ListenAddress::Parse(request.name()).IgnoreError();
  cli::FullRunName(request.name());
  cli::ParseTime(request.name());
}

template <typename Request>
void AnswerIfOfType(const ConnectCall& call) {
  static const std::array<MemoryRun, 2> kRuns = {
      MemoryRun(ReadFolder(FABSCOPE_SOURCE_DIR "/deploy/samples/fir-synthetic")),
      MemoryRun(ReadFolder(FABSCOPE_SOURCE_DIR "/deploy/samples/hang-synthetic"))};
  Request request;
  if (call.method->input_type() != Request::descriptor() || !request.ParseFromString(call.request))
    return;
  for (const MemoryRun& run : kRuns) Answer(run, request);
}

template <typename... Requests>
void AnswerAnyOf(const ConnectCall& call) {
  (AnswerIfOfType<Requests>(call), ...);
}

void Serve(std::string_view text) {
  static const Telemetry kTelemetry;
  std::vector<std::string_view> lines = Split(text, '\n');
  lines.resize(11);
  const HttpRequest request{lines[0], lines[1], lines[2], lines[3], lines[4], lines[5],
                            lines[6], lines[7], lines[8], lines[9], lines[10]};
  CheckOrigin(request.host, request.origin).IgnoreError();
  NamesLoopback(request.host);
  AuthorizationOf(request);
  if (AnswerPlainRoute(request, kTelemetry)) return;
  const std::variant<ConnectCall, HttpAnswer> route = RouteRequest(request);
  if (const ConnectCall* call = std::get_if<ConnectCall>(&route)) {
    AnswerAnyOf<v1::GetSummaryRequest, v1::GetTimelineRequest, v1::ExportTraceRequest,
                v1::ListStallsRequest, v1::PlanCaptureRequest, v1::CompareRunsRequest,
                v1::ListRunsRequest, v1::CreateUploadRequest, v1::GetRunRequest>(*call);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const auto& [path, text] : Unpack(BytesOf(data, size))) Serve(text);
  return 0;
}

}  // namespace fabscope::testing

#include "tests/support/every_question.h"

#include <cmath>

#include <google/protobuf/stubs/common.h>

#include "base/text.h"
#include "server/analysis/builds/report.h"
#include "server/analysis/diagram/diagram.h"
#include "server/analysis/diff/diff.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/guidance/guidance.h"
#include "server/analysis/path/report.h"
#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/stall_list.h"
#include "server/analysis/summary/metrics.h"
#include "server/analysis/summary/summary.h"
#include "server/analysis/timeline/dependencies.h"
#include "server/analysis/timeline/export.h"
#include "server/analysis/timeline/timeline.h"

namespace fabscope::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// `index` is -1 for a field that is not repeated.
std::string FlawOfValue(const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& read = *message.GetReflection();
  bool is_sound = true;
  if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
    return FlawOf(index < 0 ? read.GetMessage(message, field)
                            : read.GetRepeatedMessage(message, field, index));
  }
  if (field->type() == FieldDescriptor::TYPE_STRING) {
    is_sound = IsText(index < 0 ? read.GetString(message, field)
                                : read.GetRepeatedString(message, field, index));
  } else if (field->type() == FieldDescriptor::TYPE_DOUBLE) {
    is_sound = std::isfinite(index < 0 ? read.GetDouble(message, field)
                                       : read.GetRepeatedDouble(message, field, index));
  }
  return is_sound ? "" : field->full_name() + " in " + message.ShortDebugString().substr(0, 300);
}

class Examiner {
 public:
  explicit Examiner(const MemoryRun& run) : run_(run) {}

  std::string FirstFlaw() {
    Take(run_.profile());
    Take(Summarize(run_, run_.traced(), {}));
    for (const v1::Metric& metric : metrics_) Take(metric);
    Take(guidance::Judge(run_, run_.traced(), {}));
    if (!run_.profile().designs().empty()) Take(DrawDiagram(run_.profile(), run_.traced()));
    if (run_.profile().has_build()) Take(build::MakeBuildReport(run_.profile(), run_.traced()));
    if (run_.profile().has_array()) AskAboutStalls();
    AskAboutPath();
    AskAboutSpans();
    AskAboutFunctions();
    const auto plan = diff::DiffPlan::Make({&run_, &run_}, {}, {});
    const diff::RunFigures figures{run_.traced(), metrics_};
    if (plan.ok()) Take(Compare(*plan, {figures, figures}, {}));
    return flaw_;
  }

 private:
  void Take(const Message& answer) {
    if (flaw_.empty()) flaw_ = FlawOf(answer);
  }
  template <typename Answer>
  void Take(const absl::StatusOr<Answer>& answer) {
    if (answer.ok()) Take(*answer);
  }

  void AskAboutStalls() {
    Take(stalls::Diagnose(run_));
    v1::PlanCaptureRequest capture;
    capture.set_iteration(1000);
    Take(stalls::PlanNextCapture(run_, capture));
    v1::ListStallsRequest list;
    list.mutable_window()->set_clock(ArrayClock(run_.profile()));
    const auto found = stalls::FindStalls(run_, list, {.limit = 2});
    for (const v1::Stall& stall : found.value_or(std::vector<v1::Stall>()))
      Take(stalls::ExplainOneStall(run_, stall.id()));
  }

  void AskAboutPath() {
    v1::GetCriticalPathRequest view;
    view.set_width(16);
    Take(path::FindCriticalPath(run_, run_.traced(), view, {}));
    view.mutable_window()->set_end(INT64_MAX);
    Take(path::FindCriticalPath(run_, run_.traced(), view, {}));
    v1::GetWhatIfRequest change;
    (*change.mutable_speed_ups())["*"] = 1e-6;
    (*change.mutable_units())["*"] = 2;
    change.set_overlap(true);
    Take(path::Predict(run_, run_.traced(), change, {}));
  }

  void AskAboutSpans() {
    v1::GetTimelineRequest view;
    view.set_width(16);
    if (const auto page = run_.Timeline(view); page.ok()) Take(*page);
    ExportSpans(run_, {}, "run", [](const v1::FileChunk&) {
      return absl::OkStatus();
    }).IgnoreError();
    const auto selection = Selection::OnOneAxis(run_.profile(), {}, {});
    if (!selection.ok()) return;
    const auto found = FindSpans(run_, *selection, {.limit = 2});
    for (const FoundSpan& span : found.value_or(std::vector<FoundSpan>()))
      FindDependencies(run_, span).IgnoreError();
  }

  void AskAboutFunctions() {
    const auto functions = ChooseFunctions(run_.profile(), {});
    if (!functions.ok()) return;
    VisitCallRows(*functions, 0, [&](const v1::CallRow& row) {
      Take(row);
      return true;
    });
  }

  const MemoryRun& run_;
  const std::vector<v1::Metric> metrics_ = DeriveMetrics(run_.profile(), run_.traced());
  std::string flaw_;
};

}  // namespace

std::string AskEveryQuestion(const MemoryRun& run) { return Examiner(run).FirstFlaw(); }

std::string FlawOf(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const int end = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 0;
    for (int index = field->is_repeated() ? 0 : -1; index < end; ++index) {
      if (std::string flaw = FlawOfValue(message, field, index); !flaw.empty()) return flaw;
    }
  }
  return "";
}

}  // namespace fabscope::testing

#include "client/cli/upload/spec_options.h"

#include <fmt/core.h>

#include "base/text.h"
#include "client/cli/arguments.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

void AddUserMetric(v1::RunSpec& spec, const std::string& text) {
  const size_t equals = text.rfind('=');
  const std::optional<double> value = ParseDouble(text.substr(equals + 1));
  if (equals == 0 || equals == std::string::npos || !value)
    throw CLI::ValidationError("--metric", "write NAME=NUMBER or NAME[SUBJECT]=NUMBER");
  v1::Metric& metric = *spec.add_metrics();
  const MetricName name = ParseMetricName(text.substr(0, equals));
  metric.set_name(name.metric);
  metric.set_subject(name.subject.value_or(""));
  metric.set_value(*value);
}

void SetSlots(v1::ArrayOptions& array, const std::string& list) {
  for (const std::string_view event : Split(list, ',')) array.add_slots(std::string(event));
}

}  // namespace

void AddSpecOptions(CLI::App& command, v1::RunSpec& spec) {
  AddTextOption(command, "--test", "The application or benchmark", *spec.mutable_test());
  AddTextOption(command, "--name", "The run's name; by default the test and a digest",
                *spec.mutable_run_id());
  AddTextOption(command, "--job-url", "A link to the job; by default the CI system's",
                *spec.mutable_job_url());
  AddTextOption(command, "--platform", "The kind of board; by default what the files say",
                *spec.mutable_platform());
  AddIntegerOption<int64_t>(command, "--order",
                            "The run's place where git gives none; by default the last",
                            [&spec](int64_t order) { spec.set_order(order); });
  AddLabelOption(command, "A label to filter by", *spec.mutable_labels());
  AddRepeatedOption(command, "--metric", "A figure of your own; NAME[SUBJECT] gives it a subject",
                    [&spec](const std::string& text) { AddUserMetric(spec, text); })
      ->type_name("NAME=VALUE");
  command.add_flag_callback(
      "--failed", [&spec] { spec.set_failed(true); }, "The program reported failure");
}

void AddArrayOptions(CLI::App& command, v1::RunSpec& spec) {
  AddTextOption(command, "--trace", "The AI Engine trace to read, where there are several",
                [&spec](const std::string& path) { spec.mutable_array()->set_trace(path); })
      ->type_name("FILE");
  AddTextOption(command, "--trace-config", "The MLIR or JSON that names its slots",
                [&spec](const std::string& path) { spec.mutable_array()->set_config(path); })
      ->type_name("FILE");
  AddTextOption(command, "--slots", "Or a core's events in slot order, by name or number",
                [&spec](const std::string& list) { SetSlots(*spec.mutable_array(), list); })
      ->type_name("EVENT,...");
  AddIntegerOption<int>(command, "--column-shift",
                        "What to add to the config's columns to get the trace's",
                        [&spec](int shift) { spec.mutable_array()->set_column_shift(shift); });
  command
      .add_option_function<double>(
          "--aie-clock", [&spec](double mhz) { spec.mutable_array()->set_clock_mhz(mhz); },
          "The AI Engine's clock rate")
      ->type_name("MHZ");
  AddTriggerOption(
      command, "--delay", "How the trace's start was delayed, as with XSDB",
      [&spec](const v1::Trigger& delay) { *spec.mutable_array()->mutable_delay() = delay; });
}

}  // namespace fabscope::cli

#include "client/cli/upload/spec_options.h"

#include <CLI/CLI.hpp>

#include "base/history_text.h"
#include "base/text.h"
#include "client/cli/arguments.h"

namespace fabscope::cli {
namespace {

void AddLabel(v1::RunSpec& spec, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw CLI::ValidationError("--label", "write KEY=VALUE");
  (*spec.mutable_labels())[text.substr(0, equals)] = text.substr(equals + 1);
}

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

}  // namespace

void AddSpecOptions(CLI::App& command, v1::RunSpec& spec) {
  const auto add_text = [&](const char* name, std::string& field, const char* description) {
    command.add_option(name, field, description)->check(Utf8());
  };
  add_text("--test", *spec.mutable_test(), "The application or benchmark");
  add_text("--name", *spec.mutable_run_id(), "The run's name; by default the test and a digest");
  add_text("--job-url", *spec.mutable_job_url(), "A link to the job; by default the CI system's");
  add_text("--platform", *spec.mutable_platform(),
           "The kind of board; by default what the files say");
  command
      .add_option_function<std::string>(
          "--order",
          [&spec](const std::string& text) {
            // CLI11 would read a build number such as 0412 as octal.
            const std::optional<int64_t> order = ParseInt(text);
            if (!order) throw CLI::ValidationError("--order", "write a whole number");
            spec.set_order(*order);
          },
          "The run's place in history; by default the last")
      ->type_name("N");
  AddRepeatedOption(command, "--label", "A label to filter by", [&spec](const std::string& text) {
    AddLabel(spec, text);
  })->type_name("KEY=VALUE");
  AddRepeatedOption(command, "--metric", "A figure of your own; NAME[SUBJECT] gives it a subject",
                    [&spec](const std::string& text) { AddUserMetric(spec, text); })
      ->type_name("NAME=VALUE");
  command.add_flag_callback(
      "--failed", [&spec] { spec.set_failed(true); }, "The program reported failure");
}

void AddArrayOptions(CLI::App& command, v1::RunSpec& spec) {
  const auto add_text = [&](const char* name, const char* type, const char* description,
                            const std::function<void(const std::string&)>& set) {
    command.add_option_function<std::string>(name, set, description)
        ->type_name(type)
        ->check(Utf8());
  };
  add_text("--trace", "FILE", "The AI Engine trace to read, where there are several",
           [&spec](const std::string& path) { spec.mutable_array()->set_trace(path); });
  add_text("--trace-config", "FILE", "The MLIR or JSON that names its slots",
           [&spec](const std::string& path) { spec.mutable_array()->set_config(path); });
  add_text("--slots", "EVENT,...", "Or a core's events in slot order, by name or number",
           [&spec](const std::string& list) {
             for (const std::string_view event : Split(list, ','))
               spec.mutable_array()->add_slots(std::string(event));
           });
  command
      .add_option_function<int>(
          "--column-shift", [&spec](int shift) { spec.mutable_array()->set_column_shift(shift); },
          "What to add to the config's columns to get the trace's")
      ->type_name("N");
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

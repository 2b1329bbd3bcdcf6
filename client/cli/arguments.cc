#include "client/cli/arguments.h"

#include <cmath>

#include <fmt/core.h>

#include "base/paths.h"
#include "base/text.h"
#include "present/history_text.h"

namespace fabscope::cli {

std::optional<std::string> FullRunName(std::string_view text) {
  if (text.starts_with("http://") || text.starts_with("https://")) {
    text.remove_prefix(std::min(text.find("/projects/"), text.size() - 1) + 1);
  }
  const std::vector<std::string_view> parts = Split(text, '/');
  if (const char* project = std::getenv("FABSCOPE_PROJECT");
      project != nullptr && parts.size() == 1)
    return fmt::format("projects/{}/runs/{}", BaseName(project), text);
  if (parts.size() == 2) return fmt::format("projects/{}/runs/{}", parts[0], parts[1]);
  if (parts.size() == 4 && parts[0] == "projects" && parts[2] == "runs") return std::string(text);
  return std::nullopt;
}

std::optional<Time> ParseTime(std::string_view text) {
  Time time;
  double ticks_per_unit = 1e6;
  for (const auto& [suffix, ticks] :
       {std::pair("cycles", 1.0), {"ns", 1.0}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}}) {
    if (!ConsumeSuffix(text, suffix)) continue;
    if (std::string_view(suffix) == "cycles") time.unit = v1::TIME_UNIT_CYCLES;
    ticks_per_unit = ticks;
    break;
  }
  const std::optional<double> number = ParseDouble(text);
  if (!number || std::abs(*number * ticks_per_unit) > 1e18) return std::nullopt;
  time.ticks = std::llround(*number * ticks_per_unit);
  return time;
}

CLI::Option* AddTimeOption(CLI::App& command, const std::string& name,
                           const std::string& description,
                           const std::function<void(const Time&)>& set) {
  return AddTextOption(command, name, description,
                       [=](const std::string& text) {
                         const std::optional<Time> time = ParseTime(text);
                         if (!time)
                           throw CLI::ValidationError(
                               name, "write a time as 250ms, 1.5s, 40us, 900ns or 1200cycles");
                         set(*time);
                       })
      ->type_name("TIME");
}

void AddTriggerOption(CLI::App& command, const std::string& name, const std::string& description,
                      const std::function<void(const v1::Trigger&)>& set) {
  const auto parse = [=](const std::string& written) {
    std::string_view text = written;
    v1::Trigger trigger;
    if (text == "event0" || text == "kernel_event0") {
      trigger.set_kind(v1::TRIGGER_KIND_KERNEL_EVENT0);
    } else if (ConsumePrefix(text, "iteration=") && ParseInt(text) > 0) {
      trigger.set_kind(v1::TRIGGER_KIND_ITERATION);
      trigger.set_value(*ParseInt(text));
    } else if (ConsumePrefix(text, "time=") && !ParseDouble(text) && ParseTime(text)) {
      // xrt.ini takes a bare number for cycles and these commands for milliseconds, so neither is
      // guessed.
      trigger.set_kind(v1::TRIGGER_KIND_TIME);
      trigger.set_value(ParseTime(text)->ticks);
      trigger.set_unit(ParseTime(text)->unit);
    } else {
      throw CLI::ValidationError(name, "write time=2ms, time=5000cycles, iteration=90 or event0");
    }
    set(trigger);
  };
  AddTextOption(command, name, description + ": time=TIME, iteration=N or event0", parse)
      ->type_name("TRIGGER");
}

CLI::Option* AddLimitOption(CLI::App& command, int& limit) {
  return AddIntegerOption<int>(command, "--limit", "List at most so many; 0 lists all",
                               [&limit](int count) { limit = count; })
      ->default_str(std::to_string(limit))
      ->check(CLI::Range(0, INT_MAX - 1).description(""));
}

CLI::Option* AddRunArgument(CLI::App& command, const std::string& name, std::string& run) {
  return AddTextOption(
             command, name, "PROJECT/RUN, PROJECT/latest, or a run's full name or link",
             [&run, name](const std::string& text) {
               const std::optional<std::string> full = FullRunName(text);
               if (!full)
                 throw CLI::ValidationError(
                     name,
                     "name a run as PROJECT/RUN, PROJECT/latest or projects/PROJECT/runs/RUN");
               run = *full;
             })
      ->type_name("")
      ->required();
}

CLI::Option* AddProjectOption(CLI::App& command, std::string& parent) {
  return AddTextOption(command, "--project", "The project",
                       [&parent](const std::string& project) {
                         parent =
                             project.starts_with("projects/") ? project : "projects/" + project;
                       })
      ->type_name("NAME")
      ->envname("FABSCOPE_PROJECT")
      ->required();
}

void AddSourceOption(CLI::App& command, const std::vector<std::string>& words,
                     const std::function<void(v1::Source)>& set) {
  AddEnumOption(command, "--source",
                "Only figures from this source; `reported` is the vendor's tools", words, set);
}

void AddWindowOptions(CLI::App& command, v1::Window& window) {
  const auto set_unit = [&window](v1::TimeUnit unit) {
    if (window.unit() != v1::TIME_UNIT_UNSPECIFIED && window.unit() != unit)
      throw CLI::ValidationError("give both ends of the window in cycles, or neither");
    window.set_unit(unit);
  };
  AddTimeOption(command, "--from", "Start of the window, such as 250ms or 1.5s",
                [&window, set_unit](const Time& time) {
                  window.set_start(time.ticks);
                  set_unit(time.unit);
                });
  AddTimeOption(command, "--to", "End of the window", [&window, set_unit](const Time& time) {
    window.set_end(time.ticks);
    set_unit(time.unit);
  });
  AddTriggerOption(command, "--trigger", "Start the window here, and count --from and --to from it",
                   [&window](const v1::Trigger& trigger) { *window.mutable_trigger() = trigger; });
  AddTextOption(command, "--clock", "The window's clock, if not the host's; see `fabscope tracks`",
                *window.mutable_clock())
      ->type_name("NAME");
}

void AddFilterOptions(CLI::App& command, v1::SpanFilter& filter) {
  AddRepeatedOption(command, "--track", "Only tracks whose path contains this; * is a wildcard",
                    [&filter](const std::string& pattern) { filter.add_tracks(pattern); })
      ->type_name("PATTERN");
  AddRepeatedOption(command, "--name", "Only spans whose name contains this",
                    [&filter](const std::string& pattern) { filter.add_names(pattern); })
      ->type_name("PATTERN");
}

void AddKeepDaysOption(CLI::App& command, const std::string& description,
                       const std::function<void(int)>& set) {
  AddIntegerOption<int>(command, "--keep-days", description, set)
      ->check(CLI::Range(1, INT_MAX).description(""));
}

void AddBoundOption(CLI::App& command, const std::string& name, const std::string& description,
                    google::protobuf::RepeatedPtrField<v1::Budget>& bounds) {
  AddRepeatedOption(command, name, description, [&bounds, name](const std::string& text) {
    const std::optional<v1::Budget> bound = ParseBudget(text);
    if (!bound) throw CLI::ValidationError(name, "write a metric, one of < <= > >= and a number");
    *bounds.Add() = *bound;
  });
}

void AddLabelOption(CLI::App& command, const std::string& description,
                    google::protobuf::Map<std::string, std::string>& labels) {
  AddRepeatedOption(command, "--label", description, [&labels](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw CLI::ValidationError("--label", "write KEY=VALUE");
    labels[text.substr(0, equals)] = text.substr(equals + 1);
  })->type_name("KEY=VALUE");
}

void AddExpectationOptions(CLI::App& command,
                           google::protobuf::RepeatedPtrField<v1::Budget>& budgets,
                           google::protobuf::RepeatedPtrField<std::string>& expected_tests) {
  AddBoundOption(command, "--budget", "A bound, such as 'cu.total_ms < 40' or 'fps[4k] >= 30'",
                 budgets);
  AddRepeatedOption(command, "--expect", "A test that each commit must have a run of",
                    [&expected_tests](const std::string& test) { *expected_tests.Add() = test; })
      ->type_name("TEST");
}

}  // namespace fabscope::cli

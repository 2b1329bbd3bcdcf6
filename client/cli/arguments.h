// Arguments that several commands take. Each is parsed straight into the field of a request, which
// must outlive the command.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/cli/options.h"
#include "fabscope/v1/policy.pb.h"
#include "fabscope/v1/table.pb.h"
#include "fabscope/v1/trace.pb.h"

namespace fabscope::cli {

// `projects/P/runs/R` for that, for `P/R` and for a run's link.
std::optional<std::string> FullRunName(std::string_view text);

struct Time {
  int64_t ticks = 0;
  v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS;
};

// "1.5s", "200us", "900cycles" and so on. A bare number is in milliseconds.
std::optional<Time> ParseTime(std::string_view text);

CLI::Option* AddTimeOption(CLI::App& command, const std::string& name,
                           const std::string& description,
                           const std::function<void(const Time&)>& set);

void AddTriggerOption(CLI::App& command, const std::string& name, const std::string& description,
                      const std::function<void(const v1::Trigger&)>& set);

// For lists that can be as long as a trace.
inline constexpr int kDefaultLimit = 100;
CLI::Option* AddLimitOption(CLI::App& command, int& limit);

CLI::Option* AddRunArgument(CLI::App& command, const std::string& name, std::string& run);

// Sets `parent` to `projects/P`.
CLI::Option* AddProjectOption(CLI::App& command, std::string& parent);

void AddSourceOption(CLI::App& command, const std::vector<std::string>& words,
                     const std::function<void(v1::Source)>& set);
void AddWindowOptions(CLI::App& command, v1::Window& window);
void AddFilterOptions(CLI::App& command, v1::SpanFilter& filter);

void AddKeepDaysOption(CLI::App& command, const std::string& description,
                       const std::function<void(int)>& set);

void AddBoundOption(CLI::App& command, const std::string& name, const std::string& description,
                    google::protobuf::RepeatedPtrField<v1::Budget>& bounds);
void AddLabelOption(CLI::App& command, const std::string& description,
                    google::protobuf::Map<std::string, std::string>& labels);

// --budget and --expect.
void AddExpectationOptions(CLI::App& command,
                           google::protobuf::RepeatedPtrField<v1::Budget>& budgets,
                           google::protobuf::RepeatedPtrField<std::string>& expected_tests);

}  // namespace fabscope::cli

// The dates of reports, in seconds. Reports name no zone, so only differences count.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fabscope::build {

// From `Tue Mar  5 23:07:00 2019`.
std::optional<int64_t> ParseReportDate(std::string_view text);

// From the output of `date`, which a co-simulation's report has in the user's locale. Nothing
// unless the month is a known name, or a number that follows the year.
std::optional<int64_t> ParseLocalDate(std::string_view text);

}  // namespace fabscope::build

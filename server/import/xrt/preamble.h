// The `Key: value` lines that open a summary or a legacy timeline.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "fabscope/v1/environment.pb.h"
#include "server/import/format.h"
#include "server/import/parse/row.h"
#include "server/import/xrt/stamp.h"

namespace fabscope::xrt {

// Whether the file's title is `title`, with or without SDAccel's prefix.
bool HasTitle(const FileHead& head, std::string_view title);

// Fills in when the file was written.
Stamp ReadPreambleTimes(const FileHead& head);

// Takes what the line says, if it is a preamble line.
bool ReadPreambleLine(const Row& row, v1::Environment& environment);

// The same for a key and value that come apart.
bool ReadPreambleValue(std::string_view key, std::string_view value, v1::Environment& environment);

// "2021-11-19 09:36:56", counted as if it were UTC.
std::optional<int64_t> ParseLocalMs(std::string_view text);

// Nothing outside the years 1970 to 9999.
std::optional<int64_t> ParseEpochMs(std::string_view text);

// From a flow mode such as "System Run", or a run summary's "TT_HW".
v1::Target ParseTarget(std::string_view text);

}  // namespace fabscope::xrt

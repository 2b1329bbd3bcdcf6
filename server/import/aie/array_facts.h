// What files of several formats say about the array: places, the clock, the generation.
#pragma once

#include <optional>
#include <string_view>

#include "server/import/import.h"

namespace fabscope::aie {

// A column or row from a file. Nothing if no array is that large.
std::optional<int32_t> Coordinate(std::optional<double> number);
v1::Tile TileAt(int32_t column, int32_t row);

// Unless the array has a clock, or no array could have this one.
void SetClock(std::optional<double> mhz, stored::v1::Array& array);

// Unless the array has a generation.
void SetGeneration(std::optional<double> number, stored::v1::Array& array);

// Makes the run one of an AI Engine, and sets its target unless that is known.
void NoteSimulator(Import& import, v1::Target target);

// The last digits of a file's name, which for XRT's files are the time that they were written.
int64_t RankByDigits(std::string_view path);

}  // namespace fabscope::aie

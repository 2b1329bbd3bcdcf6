// Numbers as they read in a sentence.
#pragma once

#include <cstdint>
#include <string>

#include "fabscope/v1/trace.pb.h"

namespace fabscope {

// "12,345".
std::string Grouped(int64_t number);

// With three significant digits, or all of the whole ones: "0.0281", "3.01", "40,500".
std::string Rounded(double number);

// "28.1 us", "3.01 ms", "17.5 s" or "1,200 cycles".
std::string DurationText(double ticks, v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS);

// "at iteration 90" or "after 2 ms".
std::string TriggerText(const v1::Trigger& trigger);
// The sentence that marks an answer from a delayed capture.
std::string DelayNote(const v1::Trigger& delay);

// Marks a list of tracks, spans or stalls as from a delayed capture.
template <typename Response>
void SetDelay(const v1::Trigger& delay, Response& response) {
  *response.mutable_delay() = delay;
  response.set_delay_note(DelayNote(delay) +
                          " Times count from there, and totals cover only the captured part.");
}

// "145.93965ms" or "1200cycles": not rounded, and as a command takes it.
std::string ExactTime(int64_t ticks, v1::TimeUnit unit);

}  // namespace fabscope

#include "present/figures.h"

#include <cmath>

#include <fmt/core.h>

namespace fabscope {

std::string Grouped(int64_t number) {
  std::string digits = std::to_string(number);
  const ptrdiff_t first_digit = number < 0 ? 1 : 0;
  for (ptrdiff_t at = std::ssize(digits) - 3; at > first_digit; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Rounded(double number) {
  const bool shows_whole = std::abs(number) >= 99.95 || number == std::floor(number);
  return shows_whole && std::abs(number) < 1e18 ? Grouped(std::llround(number))
                                                : fmt::format("{:#.3g}", number);
}

std::string DurationText(double ticks, v1::TimeUnit unit) {
  if (unit == v1::TIME_UNIT_CYCLES) return Rounded(ticks) + (ticks == 1 ? " cycle" : " cycles");
  for (const auto& [symbol, nanoseconds] : {std::pair(" s", 1e9), {" ms", 1e6}, {" us", 1e3}}) {
    if (std::abs(ticks) >= nanoseconds) return Rounded(ticks / nanoseconds) + symbol;
  }
  return Rounded(ticks) + " ns";
}

std::string TriggerText(const v1::Trigger& trigger) {
  if (trigger.kind() == v1::TRIGGER_KIND_KERNEL_EVENT0) return "at the kernel's first event0()";
  if (trigger.value() == 0) return "after a time or iteration that the files do not give";
  if (trigger.kind() == v1::TRIGGER_KIND_ITERATION)
    return "at iteration " + Grouped(trigger.value());
  return "after " + DurationText(static_cast<double>(trigger.value()), trigger.unit());
}

std::string DelayNote(const v1::Trigger& delay) {
  return fmt::format("Delayed: the AI Engine's trace starts {}.", TriggerText(delay));
}

std::string ExactTime(int64_t ticks, v1::TimeUnit unit) {
  if (unit == v1::TIME_UNIT_CYCLES) return fmt::format("{}cycles", ticks);
  std::string text = fmt::format("{}{}.{:06}", ticks < 0 ? "-" : "", std::abs(ticks) / 1'000'000,
                                 std::abs(ticks) % 1'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  return text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0)) + "ms";
}

}  // namespace fabscope

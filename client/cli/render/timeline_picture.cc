#include "client/cli/render/timeline_picture.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "client/cli/render/value_text.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

constexpr int kLabelWidth = 32;

// A height from 0 to 1 for each pixel, or kBlank.
using Heights = std::vector<double>;
constexpr double kBlank = -1;

double PixelAt(const v1::Timeline& timeline, int64_t time) {
  const v1::Window& window = timeline.window();
  const double share = static_cast<double>(time - window.start()) /
                       static_cast<double>(window.end() - window.start());
  return std::clamp(share, 0.0, 1 - 1e-9) * timeline.width();
}

Heights HeightsOfSpans(const v1::Timeline& timeline, const v1::TimelineRow& row) {
  Heights heights(timeline.width(), kBlank);
  const auto raise = [&](size_t pixel, double by) {
    heights.at(pixel) = std::max(heights.at(pixel), 0.0) + by;
  };
  for (int i = 0; i < row.buckets().pixels_size(); ++i)
    raise(row.buckets().pixels(i), row.buckets().busy_pcts(i) / 100.0);
  double covered = 0;
  for (int i = 0; i < row.spans().starts_size(); ++i) {
    const double left = std::max(PixelAt(timeline, row.spans().starts(i)), covered);
    covered = std::max(PixelAt(timeline, row.spans().starts(i) + row.spans().durations(i)), left);
    for (auto pixel = static_cast<size_t>(left);
         static_cast<double>(pixel) < covered || pixel == static_cast<size_t>(left); ++pixel) {
      raise(pixel, std::min(covered, static_cast<double>(pixel + 1)) -
                       std::max(left, static_cast<double>(pixel)));
    }
  }
  return heights;
}

// From the lowest value, or zero, to the highest. A value holds until the next.
Heights HeightsOfSamples(const v1::Timeline& timeline, const v1::Samples& samples) {
  Heights heights(timeline.width(), kBlank);
  const double floor = std::min(std::ranges::min(samples.lows()), 0.0);
  const double range = std::ranges::max(samples.highs()) - floor;
  for (int i = 0; i < samples.times_size(); ++i) {
    const auto first = static_cast<size_t>(PixelAt(timeline, samples.times(i)));
    const size_t next = i + 1 < samples.times_size()
                            ? static_cast<size_t>(PixelAt(timeline, samples.times(i + 1)))
                            : heights.size();
    for (size_t pixel = first; pixel < std::max(next, first + 1); ++pixel) {
      heights[pixel] = std::max(heights[pixel], range > 0 ? (samples.highs(i) - floor) / range : 0);
    }
  }
  return heights;
}

std::string Bars(const Heights& heights) {
  std::string bars;
  for (const double height : heights) bars += height >= 0 ? BarText(height) : " ";
  return bars;
}

// Labels of one kind tend to differ at their ends, so a long one loses its start.
std::string FittedLabel(const std::string& label, int depth) {
  const std::string indent(std::min(depth, 8), ' ');
  const std::string text = Printable(label);
  const size_t room = kLabelWidth - indent.size();
  if (text.size() <= room) return indent + text;
  // Not in the middle of a character.
  const auto start = std::find_if(text.end() - static_cast<ptrdiff_t>(room - 1), text.end(),
                                  [](char c) { return (c & 0xC0) != 0x80; });
  return indent + "…" + std::string(start, text.end());
}

std::string DescribeRow(const v1::TimelineRow& row) {
  const v1::Samples& samples = row.samples();
  const std::string loss = row.track().loss().empty() ? "" : " (incomplete)";
  if (samples.times().empty()) return Grouped(row.span_count()) + loss;
  return Printable(fmt::format("≤ {} {}", Rounded(std::ranges::max(samples.highs())),
                               row.track().unit())) +
         loss;
}

}  // namespace

std::vector<std::string> DrawPicture(const v1::Timeline& timeline) {
  const v1::Window& window = timeline.window();
  const std::string start = ExactTime(window.start(), window.unit());
  const std::string end = ExactTime(window.end(), window.unit());
  const std::string pixel = DurationText(
      static_cast<double>(window.end() - window.start()) / timeline.width(), window.unit());
  std::vector<std::string> lines = {
      fmt::format("{:<{}} {} {:>{}} Spans", pixel + " a column", kLabelWidth, start, end,
                  std::max<ptrdiff_t>(timeline.width() + 1 - std::ssize(start), 1))};
  const google::protobuf::RepeatedPtrField<std::string> top;
  const auto* above = &top;
  for (const v1::TimelineRow& row : timeline.rows()) {
    const auto& path = row.track().path();
    const auto shared = static_cast<int>(std::ranges::mismatch(path, *above).in1 - path.begin());
    for (int depth = shared; depth < path.size() - 1; ++depth)
      lines.push_back(std::string(depth, ' ') + Printable(path[depth]));
    const Heights heights = row.samples().times().empty()
                                ? HeightsOfSpans(timeline, row)
                                : HeightsOfSamples(timeline, row.samples());
    lines.push_back(fmt::format("{:<{}} │{}│ {}", FittedLabel(*path.rbegin(), path.size() - 1),
                                kLabelWidth, Bars(heights), DescribeRow(row)));
    above = &path;
  }
  return lines;
}

}  // namespace fabscope::cli

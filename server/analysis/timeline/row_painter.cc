#include "server/analysis/timeline/row_painter.h"

#include <algorithm>
#include <cmath>

namespace fabscope {
namespace {

// A span is wide from this many pixels on.
constexpr double kWidePixels = 2;

}  // namespace

SpanPainter::SpanPainter(const Profile& profile, const Scale& scale)
    : profile_(profile),
      scale_(scale),
      max_drawn_(scale.room_for_spans()),
      pixels_(scale.width + 1) {}

void SpanPainter::Add(const Marks& marks) {
  covered_until_ = INT64_MIN;
  for (const Mark& mark : marks) {
    row_.set_span_count(row_.span_count() + mark.count);
    if (has_few_ && mark.is_span() && drawn_.size() < max_drawn_) {
      drawn_.push_back(mark);
      continue;
    }
    if (std::exchange(has_few_, false)) {
      for (const Mark& earlier : std::exchange(drawn_, {})) Place(earlier);
    }
    Place(mark);
  }
}

void SpanPainter::Place(Mark mark) {
  if (scale_.Length(mark.length()) >= kWidePixels) {
    if (!mark.is_span()) return Paint(mark);
    drawn_.push_back(mark);
    if (drawn_.size() > 2 * max_drawn_) KeepWidest();
    return;
  }
  // A call inside another covers no further time. Lists that went before may lie anywhere.
  if (mark.start < covered_until_ && scale_.Length(covered_until_ - mark.start) < 2 * kWidePixels) {
    mark.busy = std::clamp<int64_t>(mark.end - covered_until_, 0, mark.busy);
    covered_until_ = std::max(covered_until_, mark.end);
  } else {
    covered_until_ = mark.end;
  }
  Pixel& pixel = pixels_[scale_.Pixel(mark.start)];
  if (mark.is_span() && pixel.count == 0 && !pixel.held) {
    pixel.held = mark;
  } else {
    PaintHeld(pixel);
    Paint(mark);
  }
}

void SpanPainter::KeepWidest() {
  if (drawn_.size() <= max_drawn_) return;
  const auto first_left_out = drawn_.begin() + static_cast<ptrdiff_t>(max_drawn_);
  std::ranges::nth_element(drawn_, first_left_out, std::greater(), &Mark::length);
  std::for_each(first_left_out, drawn_.end(), [&](const Mark& mark) { Paint(mark); });
  drawn_.resize(max_drawn_);
}

void SpanPainter::PaintHeld(Pixel& pixel) {
  if (pixel.held) Paint(*pixel.held);
  pixel.held.reset();
}

void SpanPainter::Paint(const Mark& mark) {
  const double left = scale_.Position(mark.start);
  const double right = scale_.Position(mark.end);
  const size_t first = scale_.Pixel(mark.start);
  const size_t last = std::max(first, scale_.Pixel(mark.end - 1));
  const auto name_pixel = [&](Pixel& pixel) {
    pixel.name = mark.busy > pixel.most_busy ? mark.name : pixel.name;
    pixel.most_busy = std::max(pixel.most_busy, mark.busy);
  };
  name_pixel(pixels_[first]);
  pixels_[first].count += mark.count;
  const double density =
      static_cast<double>(mark.busy) / static_cast<double>(std::max<int64_t>(mark.length(), 1));
  if (first == last) {
    pixels_[first].busy += density * (right - left);
    return;
  }
  const double in_first = static_cast<double>(first + 1) - left;
  name_pixel(pixels_[last]);
  pixels_[first].busy += density * in_first;
  pixels_[last].busy += density * (right - static_cast<double>(last));
  pixels_[first + 1].busy_step += density;
  pixels_[last].busy_step -= density;
  if (last > first + 1) name_pixel(pixels_[first + 1]);
  // Without this, cells that straddle pixels would show as stripes.
  const auto later = static_cast<int64_t>((mark.count - 1) * (1 - in_first / (right - left)));
  if (right - left < kWidePixels && later > 0) {
    pixels_[first].count -= later;
    pixels_[first + 1].count += later;
  }
}

void SpanPainter::DrawLoneSpans() {
  const auto is_used = [&](size_t i) { return pixels_[i].count > 0 || pixels_[i].held; };
  for (size_t i = 0; i + 1 < pixels_.size(); ++i) {
    if (pixels_[i].held && pixels_[i].count == 0 && (i == 0 || !is_used(i - 1)) &&
        !is_used(i + 1)) {
      drawn_.push_back(*pixels_[i].held);
    } else {
      PaintHeld(pixels_[i]);
    }
  }
}

void SpanPainter::FillBuckets() {
  // What is left of sums that cancel.
  constexpr double kRounding = 1e-9;
  v1::Buckets& buckets = *row_.mutable_buckets();
  double crossing = 0;
  NameId name = kNoName;
  for (int32_t i = 0; i < scale_.width; ++i) {
    const Pixel& pixel = pixels_[i];
    crossing += pixel.busy_step;
    if (pixel.most_busy >= 0) name = pixel.name;
    if (pixel.count == 0 && pixel.busy + crossing < kRounding) continue;
    buckets.add_pixels(i);
    buckets.add_counts(static_cast<int32_t>(pixel.count));
    buckets.add_busy_pcts(
        static_cast<int32_t>(std::clamp(std::round(100 * (pixel.busy + crossing)), 1.0, 100.0)));
    buckets.add_names(IndexOf(name));
  }
}

int32_t SpanPainter::IndexOf(NameId name) {
  const auto [entry, is_new] = name_indices_.try_emplace(name, row_.names_size());
  if (is_new) row_.add_names(profile_.names(name));
  return entry->second;
}

v1::TimelineRow SpanPainter::Finish() && {
  KeepWidest();
  DrawLoneSpans();
  std::ranges::sort(drawn_, {}, [](const Mark& mark) { return std::pair(mark.start, mark.id); });
  v1::DrawnSpans& spans = *row_.mutable_spans();
  for (const Mark& mark : drawn_) {
    spans.add_ids(mark.id);
    spans.add_starts(mark.start);
    spans.add_durations(mark.length());
    spans.add_names(IndexOf(mark.name));
  }
  FillBuckets();
  return std::move(row_);
}

SamplePainter::SamplePainter(const Scale& scale, std::optional<Mark> in_force)
    : scale_(scale), in_force_(in_force), pixels_(scale.width) {}

void SamplePainter::Add(const Marks& marks) {
  for (const Mark& mark : marks) {
    count_ += mark.count;
    if (count_ <= scale_.width) few_.push_back(mark);
    std::optional<Mark>& pixel = pixels_[scale_.Pixel(mark.start)];
    if (!pixel) pixel = mark;
    pixel->start = std::min(pixel->start, mark.start);
    pixel->low = std::min(pixel->low, mark.low);
    pixel->high = std::max(pixel->high, mark.high);
  }
}

v1::TimelineRow SamplePainter::Finish() && {
  if (count_ > scale_.width) {
    few_.clear();
    for (const std::optional<Mark>& pixel : pixels_) {
      if (pixel) few_.push_back(*pixel);
    }
  }
  if (in_force_) few_.insert(few_.begin(), *in_force_);
  std::ranges::stable_sort(few_, {}, &Mark::start);
  v1::TimelineRow row;
  row.set_span_count(count_);
  v1::Samples& samples = *row.mutable_samples();
  for (const Mark& mark : few_) {
    samples.add_times(mark.start);
    samples.add_lows(mark.low);
    samples.add_highs(mark.high);
  }
  return row;
}

}  // namespace fabscope

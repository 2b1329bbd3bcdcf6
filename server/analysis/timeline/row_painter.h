// Turns the marks of one track into a row of a timeline, in memory that follows the width alone.
#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "fabscope/v1/timeline.pb.h"
#include "server/analysis/timeline/marks.h"

namespace fabscope {

// A window cut into pixels.
struct Scale {
  Scale(int64_t window_start, int64_t window_end, int32_t pixels)
      : start(window_start),
        width(pixels),
        pixels_per_tick(pixels / static_cast<double>(window_end - window_start)) {}

  double Length(int64_t ticks) const { return static_cast<double>(ticks) * pixels_per_tick; }
  double Position(int64_t time) const { return std::clamp<double>(Length(time - start), 0, width); }
  size_t Pixel(int64_t time) const {
    return std::min<size_t>(static_cast<size_t>(Position(time)), width - 1);
  }
  // How many spans a row may draw by themselves.
  int32_t room_for_spans() const { return std::max(width / 2, 100); }

  int64_t start;
  int32_t width;
  double pixels_per_tick;
};

// Both painters take the marks that touch the window, with corrected times, a sorted list at a
// time.

// Where a row has few spans, all are drawn. Otherwise those are drawn that are wide enough to see
// or have no neighbour, and the rest fill buckets.
class SpanPainter {
 public:
  SpanPainter(const Profile& profile, const Scale& scale);

  void Add(const Marks& marks);
  v1::TimelineRow Finish() &&;

 private:
  struct Pixel {
    int64_t count = 0;
    double busy = 0;
    // The busy share that starts or stops here, for marks that cover whole pixels.
    double busy_step = 0;
    int64_t most_busy = -1;
    NameId name = kNoName;
    // The first narrow span here, while it may still turn out to have no neighbour.
    std::optional<Mark> held;
  };

  void Place(Mark mark);
  void KeepWidest();
  void Paint(const Mark& mark);
  void PaintHeld(Pixel& pixel);
  void DrawLoneSpans();
  void FillBuckets();
  int32_t IndexOf(NameId name);

  const Profile& profile_;
  Scale scale_;
  size_t max_drawn_;
  bool has_few_ = true;
  // Narrow marks of the present list cover the time up to here.
  int64_t covered_until_ = INT64_MIN;
  Marks drawn_;
  std::vector<Pixel> pixels_;
  absl::flat_hash_map<NameId, int32_t> name_indices_;
  v1::TimelineRow row_;
};

// Gives every sample while they are few, and otherwise each pixel's range.
class SamplePainter {
 public:
  // `in_force` is the last sample before the window.
  SamplePainter(const Scale& scale, std::optional<Mark> in_force);

  void Add(const Marks& marks);
  v1::TimelineRow Finish() &&;

 private:
  Scale scale_;
  std::optional<Mark> in_force_;
  int64_t count_ = 0;
  Marks few_;
  std::vector<std::optional<Mark>> pixels_;
};

}  // namespace fabscope

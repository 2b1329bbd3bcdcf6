#include "server/analysis/diff/span_marks.h"

#include <set>

#include "base/status.h"
#include "server/analysis/diff/change.h"
#include "server/analysis/diff/warnings.h"

namespace fabscope::diff {
namespace {

constexpr int32_t kMaxMarkedPixels = 10'000;
constexpr int kMaxMarkedTracks = 1000;
// A pixel in which more spans start gets one mark for them all, but for those that reach well past
// it.
constexpr size_t kSpansOfOwnMark = 4;
constexpr size_t kWideSpansOfOwnMark = 8;
constexpr double kWidePixels = 2;

bool IsTimedByHost(const TrackGroup& group) {
  return group.role == v1::TRACK_ROLE_HOST_API || group.role == v1::TRACK_ROLE_HOST_TRANSFER ||
         group.role == v1::TRACK_ROLE_KERNEL_ENQUEUE;
}

v1::MarkKind MarkKindOf(const TrackGroup& group, const Alignment& alignment, const Match& step,
                        bool compares_times) {
  if (step.base == Alignment::kAbsent) return v1::MARK_KIND_ADDED;
  if (step.candidate == Alignment::kAbsent) return v1::MARK_KIND_REMOVED;
  const Change time{{static_cast<double>(alignment.lanes[kBase][step.base].duration),
                     static_cast<double>(alignment.lanes[kCandidate][step.candidate].duration)}};
  if (!compares_times || !time.Exceeds(kUnsupportedRatio, IsTimedByHost(group) ? kHostJitterNs : 0))
    return v1::MARK_KIND_UNSPECIFIED;
  return time.difference() > 0 ? v1::MARK_KIND_SLOWER : v1::MARK_KIND_FASTER;
}

// The spans of one track that start in one pixel.
class PixelOfSpans {
 public:
  void Add(const LaneSpan& span, v1::MarkKind kind, bool is_wide) {
    if (is_wide && kind == v1::MARK_KIND_UNSPECIFIED) return;
    if (is_wide && wide_.size() < kWideSpansOfOwnMark) {
      wide_.emplace_back(span, kind);
      return;
    }
    ++count_;
    ++of_kinds_[kind].count;
    if (kind == v1::MARK_KIND_UNSPECIFIED) return;
    of_kinds_[kind].start = std::min(of_kinds_[kind].start, span.start);
    of_kinds_[kind].end = std::max(of_kinds_[kind].end, span.end());
    if (count_ <= kSpansOfOwnMark) few_.emplace_back(span, kind);
  }

  void Write(TrackId track, v1::SpanMarks& marks) const {
    const auto add = [&](int64_t start, int64_t end, v1::MarkKind kind) -> v1::SpanMark& {
      v1::SpanMark& mark = *marks.add_marks();
      mark.set_track(track);
      mark.set_start(start);
      mark.set_end(end);
      mark.set_kind(kind);
      return mark;
    };
    for (const auto& [span, kind] : wide_) add(span.start, span.end(), kind).set_span(span.id);
    if (count_ <= kSpansOfOwnMark) {
      for (const auto& [span, kind] : few_) add(span.start, span.end(), kind).set_span(span.id);
      return;
    }
    const auto* most =
        std::ranges::max_element(of_kinds_.begin() + 1, of_kinds_.end(), {}, &OfKind::count);
    if (most->count == 0) return;
    add(most->start, most->end, static_cast<v1::MarkKind>(most - of_kinds_.begin()))
        .set_share_pct(static_cast<int32_t>(100 * most->count / count_));
  }

 private:
  struct OfKind {
    size_t count = 0;
    int64_t start = INT64_MAX;
    int64_t end = INT64_MIN;
  };

  size_t count_ = 0;
  std::array<OfKind, v1::MarkKind_ARRAYSIZE> of_kinds_;
  std::vector<std::pair<LaneSpan, v1::MarkKind>> few_;
  std::vector<std::pair<LaneSpan, v1::MarkKind>> wide_;
};

}  // namespace

absl::StatusOr<v1::SpanMarks> MarkSpans(const DiffPlan& plan,
                                        const v1::GetSpanMarksRequest& request) {
  if (!plan.has_traces)
    return Fail(v1::ERROR_REASON_NO_DATA, "there are no marks unless both runs have a trace");
  if (!request.view().has_start() || !request.view().has_end() || request.width() < 1 ||
      request.width() > kMaxMarkedPixels || request.track_ids_size() > kMaxMarkedTracks) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "give both ends of the view, a width from 1 to {}, and at most {} tracks",
                kMaxMarkedPixels, kMaxMarkedTracks);
  }
  const Side side = request.of_candidate() ? kCandidate : kBase;
  const Profile& profile = plan.profile(side);
  v1::SpanFilter filter;
  *filter.mutable_names() = request.names();
  ASSIGN_OR_RETURN(const Selection view, Selection::Of(profile, request.view(), filter));
  const std::set<TrackId> tracks(request.track_ids().begin(), request.track_ids().end());
  const auto is_asked = [&tracks](TrackId track) { return tracks.contains(track); };
  const double pixels_per_tick =
      request.width() /
      std::max(static_cast<double>(view.end) - static_cast<double>(view.start), 1.0);
  const bool compares_times = WhyIncomparable(plan).empty();
  v1::SpanMarks marks;
  for (const TrackGroup& group : plan.groups) {
    if (group.untraced_in || group.role == v1::TRACK_ROLE_COUNTER ||
        std::ranges::none_of(group.tracks[side], is_asked))
      continue;
    ASSIGN_OR_RETURN(const Alignment alignment, plan.Align(group));
    std::map<std::pair<TrackId, int64_t>, PixelOfSpans> pixels;
    alignment.ForEachStep([&](const Match& step) {
      if (PositionOn(side, step) == Alignment::kAbsent) return true;
      const LaneSpan& span = alignment.lanes[side][PositionOn(side, step)];
      const TrackId track = TrackOfSpan(profile, span.id).id();
      if (!is_asked(track) ||
          !view.Has({.start = span.start, .duration = span.duration, .name = span.name}))
        return true;
      const double pixel =
          (static_cast<double>(span.start) - static_cast<double>(view.start)) * pixels_per_tick;
      pixels[{track, static_cast<int64_t>(std::max(pixel, -1.0))}].Add(
          span, MarkKindOf(group, alignment, step, compares_times),
          static_cast<double>(span.duration) * pixels_per_tick >= kWidePixels);
      return true;
    });
    for (const auto& [place, pixel] : pixels) pixel.Write(place.first, marks);
  }
  return marks;
}

}  // namespace fabscope::diff

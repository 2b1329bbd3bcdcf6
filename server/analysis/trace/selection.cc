#include "server/analysis/trace/selection.h"

#include <algorithm>

#include <absl/strings/str_join.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"
#include "server/model/clock.h"

namespace fabscope {

ClockId MainAxis(const Profile& profile) {
  std::optional<ClockId> first;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() == 0) continue;
    if (IsOnHostAxis(profile.clocks(track.clock()))) return kHostClock;
    first = std::min(first.value_or(track.clock()), track.clock());
  }
  return first.value_or(kHostClock);
}

std::string PathOf(const v1::Track& track) { return absl::StrJoin(track.path(), "/"); }

bool MatchesAny(std::string_view text,
                const google::protobuf::RepeatedPtrField<std::string>& patterns) {
  const std::string lower = Lower(text);
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           size_t at = 0;
           for (const std::string_view part : Split(pattern, '*')) {
             at = lower.find(Lower(part), at);
             if (at == std::string::npos) return false;
             at += part.size();
           }
           return true;
         });
}

Selection Selection::OfTracks(const Profile& profile, const std::vector<TrackId>& tracks) {
  Selection selection{.tracks = std::vector<bool>(profile.tracks_size())};
  for (const TrackId track : tracks) selection.tracks[track] = true;
  return selection;
}

absl::StatusOr<Selection> Selection::Of(const Profile& profile, const v1::Window& window,
                                        const v1::SpanFilter& filter) {
  Selection selection;
  if (window.has_start()) selection.start = std::clamp(window.start(), -2 * kMaxTime, 2 * kMaxTime);
  if (window.has_end()) selection.end = std::clamp(window.end(), -2 * kMaxTime, 2 * kMaxTime);
  if (selection.end <= selection.start) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the window must end after it starts");
  }
  const auto& clocks = profile.clocks();
  const auto axis = window.clock().empty()
                        ? clocks.begin() + MainAxis(profile)
                        : std::ranges::find(clocks, window.clock(), &v1::Clock::name);
  if (axis == clocks.end()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the run has no clock '{}'; `fabscope tracks` lists them", Excerpt(window.clock()));
  }
  if (window.unit() != v1::TIME_UNIT_UNSPECIFIED && window.unit() != UnitOf(*axis)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the clock '{}' counts {}; give the window in those{}", axis->name(),
                WordOf(UnitOf(*axis)),
                UnitOf(*axis) == v1::TIME_UNIT_CYCLES
                    ? ", as in 100cycles, or upload the run with --aie-clock"
                    : "");
  }
  if (window.has_trigger())
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "this window cannot have a trigger; give its start and end as times");
  selection.axis = static_cast<ClockId>(axis - clocks.begin());
  const bool any_axis = !selection.has_window() && window.clock().empty();
  for (const v1::Track& track : profile.tracks()) {
    const bool on_axis = any_axis || ShareAxis(clocks[track.clock()], *axis);
    selection.tracks.push_back(on_axis && MatchesAny(PathOf(track), filter.tracks()));
  }
  if (filter.names().empty()) return selection;
  for (const std::string& name : profile.names()) {
    selection.names.push_back(MatchesAny(name, filter.names()));
  }
  return selection;
}

absl::StatusOr<Selection> Selection::OnOneAxis(const Profile& profile, v1::Window window,
                                               const v1::SpanFilter& filter) {
  if (window.clock().empty()) window.set_clock(profile.clocks(MainAxis(profile)).name());
  return Of(profile, window, filter);
}

}  // namespace fabscope

#include "server/analysis/trace/layers.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/enum_words.h"

namespace fabscope {

std::vector<TrackId> TopLayerTracks(const Profile& profile, v1::TrackRole role,
                                    const std::vector<bool>& among) {
  std::map<v1::Layer, std::vector<TrackId>> by_layer;
  for (const v1::Track& track : profile.tracks()) {
    if (!among.empty() && !among[track.id()]) continue;
    if (track.role() == role && track.span_count() > 0)
      by_layer[track.layer()].push_back(track.id());
  }
  return by_layer.empty() ? std::vector<TrackId>() : by_layer.begin()->second;
}

std::string NoteOnRepeatedLayers(const Profile& profile, const std::vector<bool>& chosen) {
  for (const v1::TrackRole role : {v1::TRACK_ROLE_HOST_TRANSFER, v1::TRACK_ROLE_KERNEL_ENQUEUE}) {
    const auto all = std::ranges::count_if(profile.tracks(), [&](const v1::Track& track) {
      return chosen[track.id()] && track.role() == role && track.span_count() > 0;
    });
    if (all > std::ssize(TopLayerTracks(profile, role, chosen)))
      return "One transfer or enqueue can show in several layers of the host's software, so "
             "add up only one `layer`.";
  }
  return "";
}

std::string NoteOnFullerLayer(const Profile& profile, const std::vector<bool>& chosen) {
  std::map<v1::Layer, int64_t> transfers;
  std::map<v1::Layer, bool> is_chosen;
  for (const v1::Track& track : profile.tracks()) {
    if (track.role() != v1::TRACK_ROLE_HOST_TRANSFER || track.span_count() == 0) continue;
    transfers[track.layer()] += track.span_count();
    is_chosen[track.layer()] |= chosen[track.id()];
  }
  if (transfers.empty() || !is_chosen.begin()->second) return "";
  const auto [top, counted] = *transfers.begin();
  const auto [fullest, count] =
      *std::ranges::max_element(transfers, {}, [](const auto& entry) { return entry.second; });
  if (count == counted) return "";
  return fmt::format(
      "The layer {} has {} transfers, but {}, which is the one that is counted, has {}.",
      WordOf(fullest), count, WordOf(top), counted);
}

std::vector<TrackId> KernelRunTracks(const Profile& profile) {
  std::vector<TrackId> tracks = TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE);
  if (tracks.empty()) tracks = TopLayerTracks(profile, v1::TRACK_ROLE_CU_EXECUTION);
  return tracks;
}

int64_t CountSpans(const Profile& profile, const std::vector<TrackId>& tracks) {
  int64_t count = 0;
  for (const TrackId track : tracks) count += profile.tracks(track).span_count();
  return count;
}

}  // namespace fabscope

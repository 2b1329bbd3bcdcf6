#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "server/catalog/capture_advice.h"
#include "server/catalog/reported.h"
#include "server/import/import.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

// Modern traces name a card by its platform, and the summary by "<platform>-<index>".
void UseSummaryDeviceNames(Profile& profile) {
  std::map<std::string, std::vector<std::string>> cards;
  for (const std::string& device : profile.environment().devices()) {
    cards[std::string(WithoutDeviceIndex(device))].push_back(device);
  }
  // The summary lists only the cards in use, and in the order of their trace files.
  std::map<std::string, std::map<ClockId, size_t>> used_clocks;
  for (v1::Track& track : *profile.mutable_tracks()) {
    const std::string platform = track.device().substr(0, track.device().find(" #"));
    const auto found = cards.find(platform);
    if (found == cards.end() || track.span_count() == 0) continue;
    std::map<ClockId, size_t>& clocks = used_clocks[platform];
    if (track.clock() != kHostClock) {
      const size_t card = clocks.try_emplace(track.clock(), clocks.size()).first->second;
      if (card < found->second.size()) track.set_device(found->second[card]);
    } else if (found->second.size() == 1) {
      track.set_device(found->second.front());
    }
  }
}

void ListDevicesOfTracks(Profile& profile) {
  if (!profile.environment().devices().empty()) return;
  std::set<std::string> devices;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() > 0 && track.role() != v1::TRACK_ROLE_COUNTER &&
        !track.device().empty()) {
      devices.insert(track.device());
    }
  }
  profile.mutable_environment()->mutable_devices()->Add(devices.begin(), devices.end());
}

void ReportFullBuffers(Import& import) {
  std::set<std::string_view> full;
  for (const auto& [device, value] : ParametersNamed(import.profile(), "TRACE_BUFFER_FULL")) {
    if (value == "1" || EqualsIgnoringCase(value, "true")) full.insert(device);
  }
  const bool has_marker = import.trace().HasName("Device Trace Buffer Full") ||
                          import.trace().HasName("Device Trace FIFO Full");
  if (full.empty() && !has_marker) return;
  const std::optional<XrtRelease> release = RuntimeRelease(import.environment());
  const CaptureMethod* longer = FindCaptureMethod(Capture::kLongDeviceTrace, release);
  std::string advice = longer == nullptr ? "" : ". To keep more, " + StepsPhrase(*longer, release);
  if (RunHadSetting(import.profile(), {.key = "continuous_trace"}))
    advice = ". It was drained during the run, so to keep more, raise trace_buffer_size";
  import.diagnostics().Count(
      kTraceBufferFull, {},
      "the device's trace buffer filled up, so later device events are lost; counters are not "
      "affected{}",
      advice);
  const Profile& profile = import.profile();
  const bool names_a_track = std::ranges::any_of(
      profile.tracks(), [&](const v1::Track& track) { return full.contains(track.device()); });
  for (const v1::Track& track : profile.tracks()) {
    if (profile.clocks(track.clock()).kind() == v1::CLOCK_KIND_DEVICE &&
        (!names_a_track || full.contains(track.device()))) {
      import.trace().MarkLoss(track.id(), "the device's trace buffer filled up");
    }
  }
}

}  // namespace

void FinishRun(Import& import) {
  UseSummaryDeviceNames(import.profile());
  ListDevicesOfTracks(import.profile());
  ReportFullBuffers(import);
}

}  // namespace fabscope::xrt

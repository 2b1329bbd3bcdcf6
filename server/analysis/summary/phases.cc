#include "server/analysis/summary/phases.h"

#include "server/analysis/trace/layers.h"
#include "server/catalog/reported.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

// The host's account decides, since a device clock that could not be fitted may run past the end.
int64_t EndOfRun(const Profile& profile) {
  const double reported_ns = ReportedDurationMs(profile).value_or(0) * kNsPerMs;
  int64_t host_end = std::llround(std::clamp<double>(reported_ns, 0, kMaxTime));
  int64_t device_end = 0;
  for (const stored::v1::ChunkInfo& chunk : profile.chunks()) {
    const v1::Track& track = profile.tracks(chunk.track());
    const v1::Clock& clock = profile.clocks(track.clock());
    if (!IsOnHostAxis(clock) || track.role() == v1::TRACK_ROLE_COUNTER) continue;
    int64_t& end = track.clock() == kHostClock ? host_end : device_end;
    end = std::max(end, Corrected(clock, chunk.last_end()));
  }
  return host_end > 0 ? host_end : device_end;
}

}  // namespace

void PhaseTimes::EndPause() {
  const size_t pause = has_work() ? kBetweenWork : kBeforeWork;
  for (const size_t kind : {0, 1})
    parts[pause + kind] += std::exchange(parts[kAfterWork + kind], 0);
}

void PhaseTimes::Append(PhaseTimes later) {
  for (const size_t kind : {0, 1})
    parts[kAfterWork + kind] += std::exchange(later.parts[kBeforeWork + kind], 0);
  if (later.has_work()) EndPause();
  for (size_t part = 0; part < kPartCount; ++part) parts[part] += later.parts[part];
}

PhaseSweep::PhaseSweep(const Profile& profile, const Selection& selection)
    : work_(profile.tracks_size(), kNoWork),
      now_(std::max<int64_t>(selection.start, 0)),
      end_(std::min(selection.end, EndOfRun(profile))) {
  const auto assign = [&](TrackId track, Work work) {
    if (IsOnHostAxis(profile.clocks(profile.tracks(track).clock()))) work_[track] = work;
  };
  int64_t executions = 0;
  bool lost = false;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() == 0) continue;
    if (track.role() == v1::TRACK_ROLE_HOST_API) assign(track.id(), kHost);
    if (track.role() != v1::TRACK_ROLE_CU_EXECUTION) continue;
    assign(track.id(), kCompute);
    if (Uses(track.id())) executions += track.span_count();
    lost = lost || !track.loss().empty();
  }
  for (const TrackId track : TopLayerTracks(profile, v1::TRACK_ROLE_HOST_TRANSFER)) {
    assign(track, kTransfer);
  }
  const std::vector<TrackId> enqueues = TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE);
  computes_from_device_ =
      enqueues.empty() || (!lost && executions >= CountSpans(profile, enqueues));
  for (const TrackId track : enqueues) {
    if (!computes_from_device_) assign(track, kCompute);
  }
  if (selection.has_window()) FindWorkOutside(profile);
}

void PhaseSweep::FindWorkOutside(const Profile& profile) {
  for (const stored::v1::ChunkInfo& chunk : profile.chunks()) {
    if (work_[chunk.track()] != kCompute && work_[chunk.track()] != kTransfer) continue;
    const v1::Clock& clock = profile.clocks(profile.tracks(chunk.track()).clock());
    has_work_before_ = has_work_before_ || Corrected(clock, chunk.first_start()) < now_;
    has_work_after_ = has_work_after_ || Corrected(clock, chunk.last_end()) > end_;
  }
}

void PhaseSweep::AdvanceTo(int64_t time) {
  for (time = std::min(time, end_); now_ < time;) {
    int64_t next = time;
    for (const int64_t until : busy_until_) next = until > now_ ? std::min(next, until) : next;
    const auto busy = [&](Work work) { return busy_until_[work] > now_; };
    size_t part = PhaseTimes::kAfterWork + (busy(kHost) ? 0 : 1);
    if (busy(kLoad)) {
      part = PhaseTimes::kLoad;
    } else if (busy(kCompute) || busy(kTransfer)) {
      times_.EndPause();
      part = busy(kCompute) ? PhaseTimes::kCompute : PhaseTimes::kTransfer;
      if (busy(kCompute) && busy(kTransfer)) part = PhaseTimes::kBoth;
    }
    times_.parts[part] += next - now_;
    now_ = next;
  }
}

void PhaseSweep::Append(const PhaseTimes& times, int64_t end) {
  times_.Append(times);
  now_ = std::max(now_, std::min(end, end_));
}

Phases PhaseSweep::Finish() {
  AdvanceTo(end_);
  const auto& parts = times_.parts;
  Phases phases{.load = parts[PhaseTimes::kLoad],
                .compute = parts[PhaseTimes::kCompute],
                .transfer = parts[PhaseTimes::kTransfer],
                .both = parts[PhaseTimes::kBoth]};
  const auto add_pause = [&](size_t pause, bool follows_work, bool precedes_work) {
    if (follows_work && precedes_work) {
      phases.host += parts[pause];
      phases.untraced += parts[pause + 1];
    } else {
      (follows_work ? phases.teardown : phases.setup) += parts[pause] + parts[pause + 1];
    }
  };
  add_pause(PhaseTimes::kBeforeWork, has_work_before_, true);
  add_pause(PhaseTimes::kBetweenWork, true, true);
  add_pause(PhaseTimes::kAfterWork, has_work_before_ || times_.has_work(), has_work_after_);
  return phases;
}

}  // namespace fabscope

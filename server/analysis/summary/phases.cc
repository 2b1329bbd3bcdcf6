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
    const int64_t step = next - now_;
    if (busy(kLoad)) {
      phases_.load += step;
    } else if (busy(kCompute) || busy(kTransfer)) {
      const bool first = phases_.active() == 0 && !has_work_before_;
      (first ? phases_.setup : phases_.host) += std::exchange(pending_host_, 0);
      (first ? phases_.setup : phases_.untraced) += std::exchange(pending_untraced_, 0);
      int64_t& alone = busy(kCompute) ? phases_.compute : phases_.transfer;
      (busy(kCompute) && busy(kTransfer) ? phases_.both : alone) += step;
    } else {
      (busy(kHost) ? pending_host_ : pending_untraced_) += step;
    }
    now_ = next;
  }
}

Phases PhaseSweep::Finish() {
  AdvanceTo(end_);
  const bool has_begun = phases_.active() > 0 || has_work_before_;
  if (has_begun && has_work_after_) {
    phases_.host += pending_host_;
    phases_.untraced += pending_untraced_;
  } else {
    (has_begun ? phases_.teardown : phases_.setup) += pending_host_ + pending_untraced_;
  }
  return phases_;
}

}  // namespace fabscope

// The trace does not say which execution belongs to which enqueue, and need not: the k-th earliest
// execution cannot start before the k-th earliest enqueue, nor end after the k-th earliest end.
// Each such fact is a point that the line from device time to host time must pass above or below.
#include "server/analysis/trace/clock_fit.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <set>

#include "base/status.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/model/clock.h"
#include "server/model/diagnostics.h"

namespace fabscope {
namespace {

constexpr DiagnosticKind kClockOffset{"clock_offset", v1::SEVERITY_INFO};
constexpr DiagnosticKind kClockRate{"clock_rate", v1::SEVERITY_WARNING};

// The host reads its clock about this far from the moments that it records.
constexpr double kHostJitterNs = 100'000;

// The starts, or the ends, of some tracks in ascending order.
class Edges {
 public:
  Edges(const TraceReader& reader, const std::vector<TrackId>& tracks, bool ends)
      : selection_(Selection::OfTracks(reader.profile(), tracks)),
        cursor_(reader, selection_),
        ends_(ends),
        has_span_(cursor_.Next()) {}

  bool Next(int64_t& time) {
    for (; has_span_ && (times_.empty() || cursor_.span().start < times_.top());
         has_span_ = cursor_.Next()) {
      times_.push(ends_ ? cursor_.span().end() : cursor_.span().start);
    }
    if (times_.empty()) return false;
    time = times_.top();
    times_.pop();
    return true;
  }

  const absl::Status& status() const { return cursor_.status(); }

 private:
  Selection selection_;
  SpanCursor cursor_;
  bool ends_;
  bool has_span_;
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> times_;
};

// Points that a line must stay above (side 1) or below (side -1). Only their convex hull matters.
class Bound {
 public:
  explicit Bound(double side) : side_(side) {}

  // In ascending order of device time.
  void Add(int64_t device, int64_t host) {
    const Point point{static_cast<double>(device), static_cast<double>(host)};
    mean_device_time_ += (point.device - mean_device_time_) / static_cast<double>(++count_);
    while (hull_.size() > 1) {
      const Point& a = hull_[hull_.size() - 2];
      const Point& b = hull_.back();
      const double turn = (b.device - a.device) * (point.host - a.host) -
                          (b.host - a.host) * (point.device - a.device);
      if (side_ * turn < 0) break;
      hull_.pop_back();
    }
    hull_.push_back(point);
  }

  // The host time at device time `anchor` of the line with this slope that just touches the bound.
  double Intercept(double rate, double anchor) const {
    double extreme = -HUGE_VAL;
    for (const Point& point : hull_) {
      extreme = std::max(extreme, side_ * (point.host - rate * (point.device - anchor)));
    }
    return side_ * extreme;
  }

  double first_device_time() const { return hull_.front().device; }
  double mean_device_time() const { return mean_device_time_; }

 private:
  struct Point {
    double device;
    double host;
  };

  double side_;
  std::vector<Point> hull_;
  int64_t count_ = 0;
  double mean_device_time_ = 0;
};

struct Evidence {
  std::vector<TrackId> executions;
  std::vector<TrackId> enqueues;
  // Executions and enqueues correspond one to one, at least until the trace was lost.
  bool paired = false;
};

Evidence FindEvidence(const Profile& profile, ClockId clock) {
  Evidence evidence;
  std::set<std::string_view> kernels = {""};
  std::set<std::string_view> other_devices;
  bool lost = false;
  for (const v1::Track& track : profile.tracks()) {
    if (track.role() != v1::TRACK_ROLE_CU_EXECUTION || track.span_count() == 0) continue;
    if (track.clock() != clock) {
      if (profile.clocks(track.clock()).kind() == v1::CLOCK_KIND_DEVICE)
        other_devices.insert(track.device());
      continue;
    }
    evidence.executions.push_back(track.id());
    kernels.insert(track.kernel());
    lost = lost || !track.loss().empty();
  }
  for (const TrackId id : TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE)) {
    const v1::Track& track = profile.tracks(id);
    if (track.clock() == kHostClock && !other_devices.contains(track.device()) &&
        (track.inferred() || kernels.contains(track.kernel()))) {
      evidence.enqueues.push_back(id);
    }
  }
  const int64_t surplus =
      CountSpans(profile, evidence.enqueues) - CountSpans(profile, evidence.executions);
  evidence.paired = surplus == 0 || (surplus > 0 && lost);
  return evidence;
}

// Without pairs, the first start and the last end still hold.
absl::StatusOr<Bound> FindBound(const TraceReader& reader, const Evidence& evidence, bool ends) {
  Bound bound(ends ? -1 : 1);
  Edges device(reader, evidence.executions, ends);
  Edges host(reader, evidence.enqueues, ends);
  int64_t device_time = 0;
  int64_t host_time = 0;
  while (device.Next(device_time) && host.Next(host_time)) {
    if (evidence.paired) bound.Add(device_time, host_time);
    if (!evidence.paired && !ends) break;
  }
  if (!evidence.paired) {
    while (ends && (device.Next(device_time) || host.Next(host_time))) {
    }
    bound.Add(device_time, host_time);
  }
  RETURN_IF_ERROR(device.status());
  RETURN_IF_ERROR(host.status());
  return bound;
}

// The rate at which a concave function is greatest, by ternary search.
double BestRate(const std::function<double(double)>& merit) {
  double low = 1.0 / 16;
  double high = 16;
  for (int step = 0; step < 100; ++step) {
    const double third = (high - low) / 3;
    if (merit(low + third) < merit(high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return low;
}

// Behind a long queue many rates fit. An enqueue ends soon after its execution, however long it
// waited before, so the right one is the one that brings the ends closest.
double FitRate(const Bound& ends, const std::function<double(double)>& room) {
  double fitting = BestRate(room);
  if (room(fitting) < 0)
    return room(fitting) >= -kHostJitterNs && room(1) < -kHostJitterNs ? fitting : 1;
  // Keeps rounding to whole nanoseconds from pushing an execution out.
  const double needed = std::min(room(fitting), 1000.0);
  double closest =
      BestRate([&](double rate) { return ends.Intercept(rate, ends.mean_device_time()); });
  for (int step = 0; step < 60; ++step) {
    const double middle = (fitting + closest) / 2;
    (room(middle) >= needed ? fitting : closest) = middle;
  }
  return fitting;
}

std::optional<v1::ClockCorrection> FitLine(const Bound& starts, const Bound& ends,
                                           bool may_fit_rate) {
  const double anchor = starts.first_device_time();
  if (starts.Intercept(1, anchor) <= anchor && anchor <= ends.Intercept(1, anchor)) {
    return std::nullopt;
  }
  const auto room = [&](double rate) {
    return ends.Intercept(rate, anchor) - starts.Intercept(rate, anchor);
  };
  const double rate = room(1) < 0 && may_fit_rate ? FitRate(ends, room) : 1;
  v1::ClockCorrection correction;
  correction.set_device_anchor_ns(std::llround(anchor));
  correction.set_host_anchor_ns(std::llround(starts.Intercept(rate, anchor) + room(rate) / 2));
  correction.set_rate(rate);
  correction.set_uncertainty_ns(std::llround(std::abs(room(rate)) / 2));
  return correction;
}

void ReportCorrection(const v1::Clock& clock, Diagnostics& diagnostics) {
  const v1::ClockCorrection& fit = clock.correction();
  const double shift_ms =
      static_cast<double>(fit.host_anchor_ns() - fit.device_anchor_ns()) / kNsPerMs;
  diagnostics.Count(kClockOffset, {},
                    "times of {} were moved by {:+.3f} ms (give or take {:.3f}), so that its "
                    "executions lie inside their enqueues",
                    clock.name(), shift_ms, static_cast<double>(fit.uncertainty_ns()) / kNsPerMs);
  if (!HasWrongRate(clock)) return;
  diagnostics.Count(kClockRate, {},
                    "the clock of {} counted at {:.3f} times the host's rate, so its traced "
                    "durations were multiplied by {:.3f}; reported figures stay as reported. Check "
                    "that the design runs at the frequency that its xclbin states",
                    clock.name(), 1 / fit.rate(), fit.rate());
}

}  // namespace

absl::Status CorrectDeviceClocks(const TraceReader& reader, Profile& profile) {
  Diagnostics diagnostics(*profile.mutable_diagnostics());
  for (ClockId id = 0; id < profile.clocks_size(); ++id) {
    if (profile.clocks(id).kind() != v1::CLOCK_KIND_DEVICE) continue;
    const Evidence evidence = FindEvidence(profile, id);
    if (evidence.executions.empty() || evidence.enqueues.empty()) continue;
    ASSIGN_OR_RETURN(const Bound starts, FindBound(reader, evidence, /*ends=*/false));
    ASSIGN_OR_RETURN(const Bound ends, FindBound(reader, evidence, /*ends=*/true));
    // Any two executions can be made to fit by some rate.
    const bool may_fit_rate = evidence.paired && CountSpans(profile, evidence.executions) >= 3;
    if (const auto correction = FitLine(starts, ends, may_fit_rate)) {
      *profile.mutable_clocks(id)->mutable_correction() = *correction;
      ReportCorrection(profile.clocks(id), diagnostics);
    }
  }
  diagnostics.Sort();
  return absl::OkStatus();
}

}  // namespace fabscope

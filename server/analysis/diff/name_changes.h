// How the spans of each name differ between two runs.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "server/analysis/diff/change.h"
#include "server/analysis/diff/levels.h"
#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

// Times are in ticks.
struct NameChange {
  bool changed() const { return count.changed || total.changed || median.changed || gap.changed; }

  // One of those with such spans; they agree in role, kind and axis.
  const TrackGroup* group = nullptr;
  std::string name;
  Change count;
  Change total;
  // The total with overlaps on one track counted once, which leaves out waiting in a queue.
  Change busy;
  Change median;
  Change mean;
  // From the end of one span to the start of the next of its name on its track.
  Change gap;
  // Set if the time moves between the same levels within both runs.
  std::optional<LevelRange> levels;
  // A track with such spans has lost some.
  bool incomplete = false;
  // The earliest pair that differs as a changed median or mean does.
  std::shared_ptr<const v1::SpanPair> first_changed_pair;
  // Only a few host calls show the change, and those differ between any two runs.
  bool is_weak = false;
};

class NameTally {
 public:
  // The plan must outlive the tally and its results.
  explicit NameTally(const DiffPlan& plan) : plan_(plan) {}

  // Safe to call from several threads.
  void Add(size_t group, const Alignment& alignment);

  // Changed kernels first, then other changes, each by the busy time won or lost.
  std::deque<NameChange> Finish() &&;

 private:
  struct Samples {
    void Absorb(Samples other);

    size_t group = SIZE_MAX;
    int32_t symbol = 0;
    Both<std::vector<int64_t>> durations;
    Both<std::vector<int64_t>> gaps;
    Both<std::vector<double>> levels;
    Both<double> busy{};
    Votes duration_votes;
    Votes gap_votes;
    bool incomplete = false;
    // By the side on which the span takes clearly longer.
    Both<std::unique_ptr<v1::SpanPair>> first_longer;
  };

  std::deque<Samples> SamplesOf(size_t group, const Alignment& alignment) const;
  NameChange Judge(Samples samples) const;

  const DiffPlan& plan_;
  std::mutex mutex_;
  std::deque<Samples> names_;
  // By axis, kind and name.
  absl::flat_hash_map<std::tuple<v1::ClockKind, std::string_view, std::string_view>, Samples*>
      known_;
};

}  // namespace fabscope::diff

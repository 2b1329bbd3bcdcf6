#include "server/analysis/diff/name_changes.h"

#include <numeric>

#include "base/parallel.h"

namespace fabscope::diff {
namespace {

constexpr int64_t kNoGap = -1;

Change ChangeOfMedian(Both<std::vector<int64_t>>& values, const Votes& votes, double jitter) {
  Change change;
  for (const Side side : kSides) {
    if (!values[side].empty()) change.values[side] = static_cast<double>(MedianOf(values[side]));
  }
  // Where spans came or went, the pairs do not speak for all.
  const bool lacks_votes = votes.pairs < kMinVotingPairs ||
                           Change::OfFigure({static_cast<double>(values[kBase].size()),
                                             static_cast<double>(values[kCandidate].size())},
                                            kOverallRatio)
                               .changed;
  change.changed = (change.Exceeds(kSupportedRatio) && votes.Support(change.difference())) ||
                   (lacks_votes && change.Exceeds(kUnsupportedRatio, jitter));
  return change;
}

bool HasLoss(const DiffPlan& plan, const TrackGroup& group) {
  return std::ranges::any_of(kSides, [&](Side side) {
    return std::ranges::any_of(group.tracks[side], [&](TrackId track) {
      return !plan.profile(side).tracks(track).loss().empty();
    });
  });
}

std::string_view NameInGroup(const DiffPlan& plan, const TrackGroup& group, int32_t symbol) {
  return group.fixed_name.empty() ? plan.vocabulary.TextOf(symbol) : group.fixed_name;
}

}  // namespace

void NameTally::Samples::Absorb(Samples other) {
  group = std::min(group, other.group);
  symbol = other.symbol;
  duration_votes.Add(other.duration_votes);
  gap_votes.Add(other.gap_votes);
  incomplete = incomplete || other.incomplete;
  for (const Side side : kSides) {
    durations[side].insert(durations[side].end(), other.durations[side].begin(),
                           other.durations[side].end());
    gaps[side].insert(gaps[side].end(), other.gaps[side].begin(), other.gaps[side].end());
    levels[side].insert(levels[side].end(), other.levels[side].begin(), other.levels[side].end());
    busy[side] += other.busy[side];
    const auto order = [](const v1::SpanPair& pair) {
      return std::pair(pair.base().start(), pair.match());
    };
    if (other.first_longer[side] &&
        (!first_longer[side] || order(*other.first_longer[side]) < order(*first_longer[side]))) {
      first_longer[side] = std::move(other.first_longer[side]);
    }
  }
}

std::deque<NameTally::Samples> NameTally::SamplesOf(size_t group,
                                                    const Alignment& alignment) const {
  const bool incomplete = HasLoss(plan_, plan_.groups[group]);
  std::deque<Samples> names;
  // By symbol: 1 + its index in `names`, or 0.
  std::vector<int32_t> numbers;
  // Counting first is quicker than letting four lists of each name grow.
  std::vector<Both<size_t>> counts;
  for (const Side side : kSides) {
    for (const LaneSpan& span : alignment.lanes[side]) {
      if (span.symbol >= std::ssize(numbers)) numbers.resize(span.symbol + 1);
      if (numbers[span.symbol] == 0) {
        names.push_back({.group = group, .symbol = span.symbol, .incomplete = incomplete});
        counts.emplace_back();
        numbers[span.symbol] = static_cast<int32_t>(names.size());
      }
      ++counts[numbers[span.symbol] - 1][side];
    }
  }
  Both<std::vector<int64_t>> gaps;
  for (const Side side : kSides) {
    for (size_t name = 0; name < names.size(); ++name) {
      names[name].durations[side].reserve(counts[name][side]);
      names[name].gaps[side].reserve(counts[name][side]);
    }
    std::vector<int64_t> last_ends(names.size(), INT64_MIN);
    gaps[side].reserve(alignment.lanes[side].size());
    for (const LaneSpan& span : alignment.lanes[side]) {
      Samples& samples = names[numbers[span.symbol] - 1];
      int64_t& last_end = last_ends[numbers[span.symbol] - 1];
      const int64_t gap =
          last_end == INT64_MIN ? kNoGap : std::max<int64_t>(span.start - last_end, 0);
      gaps[side].push_back(gap);
      if (gap != kNoGap) samples.gaps[side].push_back(gap);
      samples.durations[side].push_back(span.duration);
      samples.busy[side] +=
          static_cast<double>(std::max<int64_t>(span.end() - std::max(span.start, last_end), 0));
      last_end = std::max(last_end, span.end());
    }
    for (Samples& samples : names) samples.levels[side] = FindLevels(samples.durations[side]);
  }
  for (const Match& match : alignment.matches) {
    const LaneSpan& base = alignment.lanes[kBase][match.base];
    const LaneSpan& candidate = alignment.lanes[kCandidate][match.candidate];
    Samples& samples = names[numbers[base.symbol] - 1];
    samples.duration_votes.Add(base.duration, candidate.duration);
    if (gaps[kBase][match.base] != kNoGap && gaps[kCandidate][match.candidate] != kNoGap) {
      samples.gap_votes.Add(gaps[kBase][match.base], gaps[kCandidate][match.candidate]);
    }
    std::unique_ptr<v1::SpanPair>& first =
        samples.first_longer[candidate.duration > base.duration ? kCandidate : kBase];
    if (base.duration != candidate.duration && !first &&
        Change{{static_cast<double>(base.duration), static_cast<double>(candidate.duration)}}
            .Exceeds(kSupportedRatio)) {
      first = std::make_unique<v1::SpanPair>(plan_.DescribeStep(group, alignment, match));
    }
  }
  return names;
}

void NameTally::Add(size_t group, const Alignment& alignment) {
  const TrackGroup& tracks = plan_.groups[group];
  if (tracks.role == v1::TRACK_ROLE_COUNTER) return;
  std::deque<Samples> found = SamplesOf(group, alignment);
  const std::lock_guard lock(mutex_);
  for (; !found.empty(); found.pop_front()) {
    Samples& samples = found.front();
    Samples*& all = known_[{tracks.axis, tracks.kind, NameInGroup(plan_, tracks, samples.symbol)}];
    if (all == nullptr) {
      all = &names_.emplace_back(std::move(samples));
    } else {
      all->Absorb(std::move(samples));
    }
  }
}

NameChange NameTally::Judge(Samples samples) const {
  const TrackGroup& group = plan_.groups[samples.group];
  const bool host_timed = group.axis != v1::CLOCK_KIND_CYCLES &&
                          group.axis != v1::CLOCK_KIND_SIMULATED && group.fixed_name.empty();
  const double jitter = host_timed ? kHostJitterNs : 0;
  Both<double> counts{};
  Both<double> totals{};
  for (const Side side : kSides) {
    counts[side] = static_cast<double>(samples.durations[side].size());
    totals[side] =
        std::accumulate(samples.durations[side].begin(), samples.durations[side].end(), 0.0);
  }
  NameChange change{.group = &group,
                    .name = std::string(NameInGroup(plan_, group, samples.symbol)),
                    .count = Change::OfCount(counts),
                    .total = Change::OfFigure(totals, kUnsupportedRatio, jitter),
                    .busy = Change::OfFigure(samples.busy, kSupportedRatio),
                    .median = ChangeOfMedian(samples.durations, samples.duration_votes, jitter),
                    .gap = ChangeOfMedian(samples.gaps, samples.gap_votes, jitter),
                    .levels = SharedLevels(samples.levels),
                    .incomplete = samples.incomplete};
  Change& mean = change.mean = change.total.Per(change.count, kUnsupportedRatio);
  mean.changed =
      (mean.changed && std::abs(mean.difference()) * std::ranges::min(counts) > jitter) ||
      (mean.Exceeds(kSupportedRatio) && samples.duration_votes.SupportInSum(mean.difference()));
  if (change.count.changed || change.median.changed || mean.changed)
    change.total.changed = change.total.Exceeds(kSupportedRatio);
  if (group.untraced_in && counts[*group.untraced_in] == 0) {
    for (Change* figure : {&change.count, &change.total, &change.median, &change.gap}) {
      figure->values[*group.untraced_in] = NAN;
      figure->changed = false;
    }
    return change;
  }
  const Change& each = change.median.changed ? change.median : mean;
  change.is_weak =
      group.role == v1::TRACK_ROLE_HOST_API && samples.duration_votes.pairs < kMinVotingPairs;
  if (each.changed)
    change.first_changed_pair =
        std::move(samples.first_longer[each.difference() > 0 ? kCandidate : kBase]);
  return change;
}

std::deque<NameChange> NameTally::Finish() && {
  // A batch at a time, so that the results take the memory of the samples before them.
  constexpr size_t kBatch = 4096;
  known_.clear();
  std::deque<NameChange> changes;
  while (!names_.empty()) {
    std::vector<Samples> batch;
    for (; batch.size() < kBatch && !names_.empty(); names_.pop_front())
      batch.push_back(std::move(names_.front()));
    const size_t first = changes.size();
    changes.resize(first + batch.size());
    ForEachInParallel(batch.size(), [&](size_t i) {
      changes[first + i] = Judge(std::move(batch[i]));
      return absl::OkStatus();
    }).IgnoreError();
  }
  const auto weight = [](const NameChange& change) {
    const bool moved = change.count.changed || change.total.changed || change.median.changed;
    return std::tuple(moved && change.group->role == v1::TRACK_ROLE_CU_EXECUTION,
                      moved && change.group->kind == kEnqueueKind, moved, change.changed(),
                      std::abs(change.busy.difference()));
  };
  // In place, which a stable sort is not.
  std::ranges::sort(changes, [&](const NameChange& a, const NameChange& b) {
    if (weight(a) != weight(b)) return weight(a) > weight(b);
    return std::tie(a.group->axis, a.group->kind, a.name) <
           std::tie(b.group->axis, b.group->kind, b.name);
  });
  return changes;
}

}  // namespace fabscope::diff

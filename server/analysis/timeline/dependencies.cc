#include "server/analysis/timeline/dependencies.h"

#include <algorithm>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/status.h"

namespace fabscope {
namespace {

// How many commands without a span may lie between two spans.
constexpr int kMaxHops = 16;

using Events = std::set<int64_t>;
using EventField = int64_t Span::*;

bool CoversAny(const stored::v1::EventRange& range, const Events& events) {
  const auto next = events.lower_bound(range.first());
  return next != events.end() && *next <= range.last();
}

// Follows dependencies from the `near` end of a span to the `far` ends of others.
class DependencyWalk {
 public:
  DependencyWalk(const TraceReader& reader, v1::Layer layer, EventField near, EventField far)
      : reader_(reader), profile_(reader.profile()), layer_(layer), near_(near), far_(far) {}

  absl::StatusOr<std::vector<FoundSpan>> From(const Span& span) && {
    Events events = {span.*near_};
    seen_ = {0, span.*near_};
    for (int hop = 0; hop <= kMaxHops && !events.empty(); ++hop) {
      ASSIGN_OR_RETURN(const Events linked, Linked(events));
      ASSIGN_OR_RETURN(events, TakeSpans(linked));
    }
    std::ranges::sort(found_, {}, &FoundSpan::position);
    return std::move(found_);
  }

 private:
  absl::StatusOr<Events> Linked(const Events& events) {
    Events linked;
    for (int32_t number = 0; number < profile_.link_chunks_size(); ++number) {
      const stored::v1::LinkChunkInfo& chunk = profile_.link_chunks(number);
      if (chunk.layer() != layer_ || !CoversAny(chunk.events(), events)) continue;
      ASSIGN_OR_RETURN(const SpanColumns links, reader_.ReadChunk(ChunkKind::kLinks, number));
      for (size_t i = 0; i < links.size() && linked.size() < kMaxDependencies; ++i) {
        const Span link = links[i];
        if (events.contains(link.*near_) && seen_.insert(link.*far_).second)
          linked.insert(link.*far_);
      }
    }
    return linked;
  }

  // Returns the events that no span has.
  absl::StatusOr<Events> TakeSpans(const Events& events) {
    Events without_span = events;
    for (int32_t number = 0; number < profile_.chunks_size(); ++number) {
      const stored::v1::ChunkInfo& chunk = profile_.chunks(number);
      if (profile_.tracks(chunk.track()).layer() != layer_ || !CoversAny(chunk.events(), events))
        continue;
      ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader_, number));
      for (size_t i = 0; i < spans.size(); ++i) {
        const Span span = spans[i];
        if (!events.contains(span.*far_)) continue;
        without_span.erase(span.*far_);
        if (found_.size() < kMaxDependencies) found_.push_back({IdOfSpan(number, i), span});
      }
    }
    return without_span;
  }

  const TraceReader& reader_;
  const Profile& profile_;
  v1::Layer layer_;
  EventField near_;
  EventField far_;
  Events seen_;
  std::vector<FoundSpan> found_;
};

// The dependencies of one layer, whose event numbers are its own.
class LayerLinks {
 public:
  LayerLinks(const TraceReader& reader, v1::Layer layer, const Selection& among)
      : reader_(reader), profile_(reader.profile()), layer_(layer), among_(among) {}

  absl::Status AddTo(std::vector<Dependency>& dependencies) {
    RETURN_IF_ERROR(ReadLinks());
    RETURN_IF_ERROR(FindSpans());
    for (const auto& [event, waiter] : waiters_) {
      for (const SpanId awaited : AwaitedAt(event)) dependencies.emplace_back(waiter, awaited);
    }
    return absl::OkStatus();
  }

 private:
  struct Ending {
    bool has_span = false;
    std::vector<SpanId> selected;
  };

  absl::Status ReadLinks() {
    for (int32_t number = 0; number < profile_.link_chunks_size(); ++number) {
      if (profile_.link_chunks(number).layer() != layer_) continue;
      ASSIGN_OR_RETURN(const SpanColumns links, reader_.ReadChunk(ChunkKind::kLinks, number));
      for (size_t i = 0; i < links.size(); ++i) {
        awaited_events_[links[i].start_event].push_back(links[i].end_event);
        endings_[links[i].end_event];
      }
    }
    return absl::OkStatus();
  }

  absl::Status FindSpans() {
    for (int32_t number = 0; number < profile_.chunks_size(); ++number) {
      const stored::v1::ChunkInfo& chunk = profile_.chunks(number);
      if (!chunk.has_events() || profile_.tracks(chunk.track()).layer() != layer_) continue;
      ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader_, number));
      for (size_t i = 0; i < spans.size(); ++i) {
        const Span span = spans[i];
        if (span.start_event == 0) continue;
        const bool is_selected = among_.tracks[chunk.track()] && among_.Has(span);
        if (is_selected && awaited_events_.contains(span.start_event))
          waiters_.emplace_back(span.start_event, IdOfSpan(number, i));
        const auto ending = endings_.find(span.end_event);
        if (ending == endings_.end()) continue;
        ending->second.has_span = true;
        if (is_selected) ending->second.selected.push_back(IdOfSpan(number, i));
      }
    }
    return absl::OkStatus();
  }

  std::vector<SpanId> AwaitedAt(int64_t start_event) const {
    std::vector<SpanId> found;
    absl::flat_hash_set<int64_t> seen = {0, start_event};
    std::vector<std::pair<int64_t, int>> open = {{start_event, 0}};
    for (size_t next = 0; next < open.size(); ++next) {
      const auto [event, hops] = open[next];
      const auto linked = awaited_events_.find(event);
      if (hops > kMaxHops || linked == awaited_events_.end()) continue;
      for (const int64_t end_event : linked->second) {
        // Many spans can wait for one command that waited for many, as for a barrier.
        if (hops > 0 && std::max(found.size(), open.size()) >= kMaxDependencies) return found;
        if (!seen.insert(end_event).second) continue;
        const Ending& ending = endings_.at(end_event);
        found.insert(found.end(), ending.selected.begin(), ending.selected.end());
        if (!ending.has_span) open.emplace_back(end_event, hops + 1);
      }
    }
    return found;
  }

  const TraceReader& reader_;
  const Profile& profile_;
  v1::Layer layer_;
  const Selection& among_;
  // By the event that waited.
  absl::flat_hash_map<int64_t, std::vector<int64_t>> awaited_events_;
  absl::flat_hash_map<int64_t, Ending> endings_;
  std::vector<std::pair<int64_t, SpanId>> waiters_;
};

}  // namespace

absl::StatusOr<std::vector<Dependency>> ListDependencies(const TraceReader& reader,
                                                         const Selection& among) {
  std::set<v1::Layer> layers;
  for (const stored::v1::LinkChunkInfo& chunk : reader.profile().link_chunks())
    layers.insert(chunk.layer());
  std::vector<Dependency> dependencies;
  for (const v1::Layer layer : layers)
    RETURN_IF_ERROR(LayerLinks(reader, layer, among).AddTo(dependencies));
  std::ranges::sort(dependencies);
  return dependencies;
}

std::span<const Dependency> DependenciesOf(std::span<const Dependency> sorted, SpanId span) {
  const auto first = std::ranges::lower_bound(sorted, span, {}, &Dependency::first);
  return {first, std::ranges::upper_bound(first, sorted.end(), span, {}, &Dependency::first)};
}

std::string IdsText(std::span<const Dependency> dependencies) {
  std::string text;
  for (const auto& [waiter, awaited] : dependencies)
    text += (text.empty() ? "" : " ") + std::to_string(awaited);
  return text;
}

absl::StatusOr<Dependencies> FindDependencies(const TraceReader& reader, const FoundSpan& span) {
  Dependencies dependencies;
  if (span.span.start_event == 0) return dependencies;
  const v1::Layer layer = TrackOfSpan(reader.profile(), span.id).layer();
  ASSIGN_OR_RETURN(
      dependencies.waits_for,
      DependencyWalk(reader, layer, &Span::start_event, &Span::end_event).From(span.span));
  ASSIGN_OR_RETURN(
      dependencies.awaited_by,
      DependencyWalk(reader, layer, &Span::end_event, &Span::start_event).From(span.span));
  return dependencies;
}

}  // namespace fabscope

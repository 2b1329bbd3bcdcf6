#include "server/analysis/timeline/dependencies.h"

#include <algorithm>
#include <set>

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

}  // namespace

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

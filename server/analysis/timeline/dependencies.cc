#include "server/analysis/timeline/dependencies.h"

#include <algorithm>
#include <set>

#include "base/status.h"

namespace fabscope {
namespace {

using Events = std::set<int64_t>;

bool CoversAny(const stored::v1::EventRange& range, const Events& events) {
  const auto next = events.lower_bound(range.first());
  return next != events.end() && *next <= range.last();
}

// The spans of this layer whose start or end, as `side` says, is among `events`.
absl::StatusOr<std::vector<FoundSpan>> SpansOfEvents(const TraceReader& reader, v1::Layer layer,
                                                     const Events& events, int64_t Span::* side) {
  const Profile& profile = reader.profile();
  std::vector<FoundSpan> found;
  for (int32_t number = 0; number < profile.chunks_size(); ++number) {
    const stored::v1::ChunkInfo& chunk = profile.chunks(number);
    if (profile.tracks(chunk.track()).layer() != layer || !CoversAny(chunk.events(), events))
      continue;
    ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader, number));
    for (size_t i = 0; i < spans.size() && found.size() < kMaxDependencies; ++i) {
      if (events.contains(spans[i].*side)) found.push_back({IdOfSpan(number, i), spans[i]});
    }
  }
  std::ranges::sort(found, {}, &FoundSpan::position);
  return found;
}

}  // namespace

absl::StatusOr<Dependencies> FindDependencies(const TraceReader& reader, const FoundSpan& span) {
  Dependencies dependencies;
  const Events own = {span.span.start_event, span.span.end_event};
  if (own.contains(0)) return dependencies;
  const Profile& profile = reader.profile();
  const v1::Layer layer = profile.tracks(profile.chunks(ChunkOfSpan(span.id)).track()).layer();
  Events earlier_ends;
  Events later_starts;
  for (int32_t number = 0; number < profile.link_chunks_size(); ++number) {
    const stored::v1::LinkChunkInfo& chunk = profile.link_chunks(number);
    if (chunk.layer() != layer || !CoversAny(chunk.events(), own)) continue;
    ASSIGN_OR_RETURN(const SpanColumns links, reader.ReadChunk(ChunkKind::kLinks, number));
    for (size_t i = 0; i < links.size(); ++i) {
      const Span link = links[i];
      if (link.start_event == span.span.start_event && earlier_ends.size() < kMaxDependencies) {
        earlier_ends.insert(link.end_event);
      }
      if (link.end_event == span.span.end_event && later_starts.size() < kMaxDependencies) {
        later_starts.insert(link.start_event);
      }
    }
  }
  ASSIGN_OR_RETURN(dependencies.waits_for,
                   SpansOfEvents(reader, layer, earlier_ends, &Span::end_event));
  ASSIGN_OR_RETURN(dependencies.awaited_by,
                   SpansOfEvents(reader, layer, later_starts, &Span::start_event));
  return dependencies;
}

}  // namespace fabscope

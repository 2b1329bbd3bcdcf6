#include "server/import/chrome/open_spans.h"

#include <algorithm>
#include <optional>

namespace fabscope::chrome {
namespace {

using Edge = OpenSpans::Edge;

// Looking only this far keeps a damaged trace from taking quadratic time.
constexpr size_t kMaxEdgesSearched = 64;

// Removes the edge of this scope that `rank` puts highest, the latest among equals. Rank 0 never
// fits.
template <typename Rank>
std::optional<Edge> TakeBest(absl::flat_hash_map<uint64_t, std::vector<Edge>>& waiting,
                             uint64_t scope, const Rank& rank) {
  const auto found = waiting.find(scope);
  if (found == waiting.end()) return std::nullopt;
  std::vector<Edge>& edges = found->second;
  const auto searched = static_cast<ptrdiff_t>(std::min(edges.size(), kMaxEdgesSearched));
  const auto best = std::ranges::max_element(edges.rbegin(), edges.rbegin() + searched, {}, rank);
  if (rank(*best) == 0) return std::nullopt;
  const Edge edge = *best;
  edges.erase(std::next(best).base());
  if (edges.empty()) waiting.erase(found);
  return edge;
}

}  // namespace

void OpenSpans::Begin(uint64_t scope, const Edge& begin) {
  const std::optional<Edge> end = TakeBest(early_ends_, scope, [&](const Edge& early) -> int64_t {
    const bool fits = early.span.start > begin.span.start &&
                      (early.span.name == begin.span.name || early.span.name == kNoName);
    return fits ? INT64_MAX - (early.span.start - begin.span.start) : 0;
  });
  backlog_ += end ? -1 : 1;
  if (end) return AddSpan(begin, *end);
  begins_[scope].push_back(begin);
}

void OpenSpans::End(uint64_t scope, const Edge& end) {
  const std::optional<Edge> begin = TakeBest(begins_, scope, [&](const Edge& open) {
    if (open.span.start > end.span.start) return 0;
    return end.span.name != kNoName && open.span.name == end.span.name ? 2 : 1;
  });
  backlog_ += begin ? -1 : 1;
  if (begin) return AddSpan(*begin, end);
  early_ends_[scope].push_back(end);
}

void OpenSpans::AddSpan(const Edge& begin, const Edge& end) {
  Span span = begin.span;
  span.duration = end.span.start - span.start;
  import_.trace().Add(begin.track, span);
}

std::vector<Edge> OpenSpans::InFileOrder(const Waiting& waiting) {
  std::vector<Edge> all;
  for (const auto& [scope, edges] : waiting) all.insert(all.end(), edges.begin(), edges.end());
  std::ranges::sort(all, {}, [](const Edge& edge) {
    return std::tuple(edge.line, edge.span.start, edge.span.name);
  });
  return all;
}

void OpenSpans::Finish() {
  for (const Edge& begin : InFileOrder(begins_)) {
    import_.diagnostics().Count(kStartWithoutEnd, {path_, begin.line},
                                "'{}' begins and never ends, so it is left out of the figures",
                                Excerpt(import_.profile().names(begin.span.name)));
    import_.trace().MarkLoss(begin.track, "some spans never end");
  }
  for (const Edge& end : InFileOrder(early_ends_)) {
    import_.diagnostics().Count(kEndWithoutStart, {path_, end.line},
                                "a span ends that never began");
    import_.trace().MarkLoss(end.track, "some spans have no start");
  }
}

}  // namespace fabscope::chrome

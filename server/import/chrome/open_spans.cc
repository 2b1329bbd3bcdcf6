#include "server/import/chrome/open_spans.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/status.h"

namespace fabscope::chrome {
namespace {

using Edge = OpenSpans::Edge;

constexpr size_t kEdgesSortedAtOnce = 500'000;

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

absl::Status OpenSpans::Add(const Edge& edge) {
  unsorted_.push_back(edge);
  return unsorted_.size() < kEdgesSortedAtOnce ? absl::OkStatus()
                                               : PairEarliest(kEdgesSortedAtOnce / 2);
}

absl::Status OpenSpans::PairEarliest(size_t count) {
  std::ranges::stable_sort(unsorted_, {}, &Edge::time);
  for (const Edge& edge : std::span(unsorted_).first(count)) {
    CheckOrder(edge);
    edge.is_end ? End(edge) : Begin(edge);
    if (backlog_ > import_.limits().open_spans) return import_.RefuseOpenSpans({path_, edge.line});
  }
  unsorted_.erase(unsorted_.begin(), unsorted_.begin() + static_cast<ptrdiff_t>(count));
  return absl::OkStatus();
}

void OpenSpans::CheckOrder(const Edge& edge) {
  if (std::cmp_not_equal(edge.scope, edge.track)) return;
  latest_times_.resize(std::max<size_t>(latest_times_.size(), edge.track + 1), INT64_MIN);
  if (std::exchange(latest_times_[edge.track], edge.time) <= edge.time) return;
  import_.diagnostics().Count(
      kBadRow, {path_, edge.line},
      "a thread's events are too far out of order to be paired safely; sort the file by ts");
  import_.trace().MarkLoss(edge.track, "some spans may have the wrong end");
}

// Each thread's events are written together, so an async end on another thread may come far
// earlier.
void OpenSpans::Begin(const Edge& begin) {
  const std::optional<Edge> end =
      TakeBest(early_ends_, begin.scope, [&](const Edge& early) -> int64_t {
        const bool fits =
            early.time >= begin.time &&
            (early.name == begin.name || (early.name == kNoName && early.time > begin.time));
        return fits ? INT64_MAX - (early.time - begin.time) : 0;
      });
  backlog_ += end ? -1 : 1;
  if (end) return AddSpan(begin, *end);
  begins_[begin.scope].push_back(begin);
}

// Ends the innermost span of the edge's name, or failing that the innermost.
void OpenSpans::End(const Edge& end) {
  const std::optional<Edge> begin = TakeBest(begins_, end.scope, [&](const Edge& open) {
    if (open.time > end.time) return 0;
    return end.name != kNoName && open.name == end.name ? 2 : 1;
  });
  backlog_ += begin ? -1 : 1;
  if (begin) return AddSpan(*begin, end);
  early_ends_[end.scope].push_back(end);
}

void OpenSpans::AddSpan(const Edge& begin, const Edge& end) {
  import_.trace().Add(begin.track, {.start = begin.time,
                                    .duration = end.time - begin.time,
                                    .name = begin.name,
                                    .detail = begin.detail});
}

std::vector<Edge> OpenSpans::InFileOrder(const Waiting& waiting) {
  std::vector<Edge> all;
  for (const auto& [scope, edges] : waiting) all.insert(all.end(), edges.begin(), edges.end());
  std::ranges::sort(all, {},
                    [](const Edge& edge) { return std::tuple(edge.line, edge.time, edge.name); });
  return all;
}

absl::Status OpenSpans::Finish() {
  RETURN_IF_ERROR(PairEarliest(unsorted_.size()));
  for (const Edge& begin : InFileOrder(begins_))
    import_.DropUnendedSpan({path_, begin.line}, begin.track, begin.name);
  for (const Edge& end : InFileOrder(early_ends_)) {
    import_.diagnostics().Count(kEndWithoutStart, {path_, end.line},
                                "a span ends that never began");
    import_.trace().MarkLoss(end.track, "some spans have no start");
  }
  return absl::OkStatus();
}

}  // namespace fabscope::chrome

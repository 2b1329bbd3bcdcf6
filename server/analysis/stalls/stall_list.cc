#include "server/analysis/stalls/stall_list.h"

#include <set>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/stalls/diagnosis.h"

namespace fabscope::stalls {
namespace {

constexpr size_t kMaxChain = 64;

// From the stall's own wait on, while the awaited kernel is stalled too. A stall that ended is
// judged in its middle, as by its end the other side is already giving way.
std::vector<WaitEdge> ChainOf(SpanId id, const Span& stall, ArrayState& state, WaitFinder& finder) {
  state.MoveTo(stall.Is(kUnfinished) ? stall.end() - 1
               : stall.Is(kPulses)   ? stall.start
                                     : stall.start + stall.duration / 2);
  std::vector<WaitEdge> chain;
  std::set<TileKey> seen;
  for (std::optional core = state.CoreIn(id, stall);
       core && chain.size() < kMaxChain && seen.insert(KeyOf(core->tile())).second;) {
    std::vector<WaitEdge> edges = finder.WaitsOf(*core, /*even_in_passing=*/chain.empty());
    if (edges.empty()) break;
    const v1::GraphNode& awaited = *chain.emplace_back(std::move(edges.front())).awaited;
    core = awaited.has_tile() ? state.CoreAt(KeyOf(awaited.tile())) : std::nullopt;
  }
  return chain;
}

}  // namespace

absl::StatusOr<std::vector<v1::Stall>> FindStalls(const TraceReader& reader,
                                                  const v1::ListStallsRequest& request,
                                                  const SpanSearch& search) {
  const Profile& profile = reader.profile();
  ASSIGN_OR_RETURN(Selection selection, Selection::Of(profile, request.window(), {}));
  for (const v1::Track& track : profile.tracks()) {
    const v1::StallKind kind = StallKindOf(track);
    if (kind == v1::STALL_KIND_UNSPECIFIED ||
        (request.kind() != v1::STALL_KIND_UNSPECIFIED && kind != request.kind()) ||
        (request.has_tile() && KeyOf(request.tile()) != KeyOf(track.tile()))) {
      selection.tracks[track.id()] = false;
    }
  }
  selection.min_duration = request.min_cycles();
  ASSIGN_OR_RETURN(const std::vector<FoundSpan> found, FindSpans(reader, selection, search));
  ArrayState state(reader);
  WaitFinder finder(profile.array(), state);
  std::vector<v1::Stall> stalls;
  for (const auto& [id, span] : found) {
    const v1::Track& track = TrackOfSpan(profile, id);
    v1::Stall& stall = stalls.emplace_back();
    stall.set_id(id);
    *stall.mutable_tile() = track.tile();
    stall.set_kernel(track.kernel());
    stall.set_kind(StallKindOf(track));
    stall.set_start(span.start);
    stall.set_duration(span.duration);
    stall.set_unfinished(span.Is(kUnfinished));
    stall.set_pulses(span.Is(kPulses) ? span.amount : 0);
    stall.set_place(profile.names(span.detail));
    const std::vector<WaitEdge> chain = ChainOf(id, span, state, finder);
    if (const stored::v1::CoreState core = state.CoreIn(id, span); core.has_port()) {
      const v1::GraphPort& port = profile.array().graph().ports(core.port());
      stall.set_place(fmt::format("{} ({})", port.fifo(), port.output() ? "room" : "data"));
    } else if (!chain.empty() && chain.front().port_is_known) {
      stall.set_place(
          std::string(Trim(chain.front().wait.port() + " " + chain.front().wait.buffer())));
    }
    for (size_t i = 1; i < chain.size(); ++i) {
      if (const std::optional<SpanId> related = state.StallAt(KeyOf(chain[i].wait.tile())))
        stall.add_related(*related);
    }
  }
  RETURN_IF_ERROR(state.status());
  return stalls;
}

absl::StatusOr<v1::Diagnosis> ExplainOneStall(const TraceReader& reader, SpanId id) {
  ASSIGN_OR_RETURN(const Span span, ReadSpan(reader, id));
  const v1::Track& track = TrackOfSpan(reader.profile(), id);
  if (StallKindOf(track) == v1::STALL_KIND_UNSPECIFIED) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "span {} is no stall of a core; `fabscope stall-list` lists those", id);
  }
  ArrayState state(reader);
  WaitFinder finder(reader.profile().array(), state);
  v1::Diagnosis diagnosis;
  diagnosis.add_observed(fmt::format("Tile {} is in a {} stall for {} cycles from cycle {}.",
                                     TextOf(KeyOf(track.tile())), WordOf(StallKindOf(track)),
                                     span.duration, span.start));
  std::vector<std::string> texts;
  for (const WaitEdge& edge : ChainOf(id, span, state, finder)) {
    *(texts.empty() ? diagnosis.add_stalled_path() : diagnosis.add_holder_path()) = edge.wait;
    texts.push_back(edge.wait.text());
    if (edge.wait.inferred() && edge.wait.route().empty())
      diagnosis.add_inferred(fmt::format("{} may wait on another port than {}.", edge.wait.waiter(),
                                         edge.wait.port()));
  }
  diagnosis.set_text(texts.empty() ? "The files do not show what this stall waited for."
                                   : fmt::format("{}.", fmt::join(texts, "; ")));
  if (!finder.has_graph()) diagnosis.add_inferred(NoteOnMissingGraph(reader.profile()));
  if (const v1::Environment& environment = reader.profile().environment(); environment.has_delay())
    diagnosis.add_inferred(DelayNote(environment.delay()));
  RETURN_IF_ERROR(state.status());
  return diagnosis;
}

}  // namespace fabscope::stalls

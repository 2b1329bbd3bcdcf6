#include "server/analysis/diff/track_groups.h"

#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "server/analysis/timeline/track_tree.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_search.h"
#include "server/model/clock.h"

namespace fabscope::diff {
namespace {

// Beyond this, comparing every track's start with every other's would cost more than it tells.
constexpr size_t kMaxTracksPairedByContent = 64;
constexpr size_t kSignatureSpans = 256;

std::string_view LayerTitle(v1::Layer layer) {
  static const std::map<v1::Layer, std::string_view> kTitles = {
      {v1::LAYER_OPENCL, "OpenCL"},
      {v1::LAYER_OPENCL_LOW_OVERHEAD, "low-overhead OpenCL"},
      {v1::LAYER_NATIVE, "native"},
      {v1::LAYER_HAL, "HAL"},
      {v1::LAYER_VART, "Vitis AI"}};
  return kTitles.contains(layer) ? kTitles.at(layer) : "host";
}

// Without the addresses and ids that change with every execution.
std::string Steady(std::string label) {
  static const RE2 kPassing(R"((?i)\b0x[0-9a-f]+\b|^(queue|thread|process) \d+$)");
  RE2::GlobalReplace(&label, kPassing, "\\1");
  return std::string(Trim(label));
}

class TrackGrouper {
 public:
  TrackGrouper(Both<const TraceReader*> traces, const Vocabulary& vocabulary)
      : traces_(traces), vocabulary_(vocabulary) {
    for (const Side side : kSides) {
      chunks_by_track_[side] = ChunksByTrack(profile(side));
      const std::vector<TrackId> enqueues =
          TopLayerTracks(profile(side), v1::TRACK_ROLE_KERNEL_ENQUEUE);
      if (!enqueues.empty()) enqueue_layers_[side] = profile(side).tracks(enqueues.front()).layer();
    }
  }

  absl::StatusOr<std::vector<TrackGroup>> Group() const {
    std::vector<TrackGroup> parts;
    std::map<std::pair<v1::ClockKind, std::string>, size_t> indices;
    // What was traced and never happened.
    Both<std::set<std::string>> silent;
    for (const Side side : kSides) {
      for (const TrackId id : TracksInTreeOrder(profile(side))) {
        const v1::Track& track = profile(side).tracks(id);
        TrackGroup part = PartOf(side, track);
        if (track.span_count() == 0) {
          silent[side].insert(part.label);
          continue;
        }
        const auto [entry, is_new] =
            indices.try_emplace({part.axis, part.kind + '\n' + part.label}, parts.size());
        if (is_new) parts.push_back(std::move(part));
        parts[entry->second].tracks[side].push_back(id);
      }
    }
    std::vector<TrackGroup> groups;
    for (TrackGroup& part : parts) {
      for (const Side side : kSides) {
        const bool is_lacking = part.role == v1::TRACK_ROLE_TILE_EVENT && part.tracks[side].empty();
        if (is_lacking && !silent[side].contains(part.label)) part.untraced_in = side;
      }
      RETURN_IF_ERROR(AddGroupsOf(std::move(part), groups));
    }
    return groups;
  }

 private:
  const Profile& profile(Side side) const { return traces_[side]->profile(); }

  std::string CommonPath(Side side, const v1::Track& track, bool steady) const {
    std::vector<std::string> labels;
    for (const std::string& label : track.path()) {
      labels.push_back(steady ? Steady(vocabulary_.Common(side, label))
                              : vocabulary_.Common(side, label));
    }
    return absl::StrJoin(labels, "/");
  }

  // All of a group but its tracks. The label names the part, and leaves out device, xclbin and
  // unit.
  TrackGroup PartOf(Side side, const v1::Track& track) const {
    TrackGroup part{.role = track.role(),
                    .axis = AxisOf(profile(side).clocks(track.clock())),
                    .kernel = vocabulary_.Common(side, track.kernel())};
    const std::string activity = PhraseOf(track.activity());
    const std::string owner =
        part.kernel.empty() ? vocabulary_.Common(side, track.compute_unit()) : part.kernel;
    const std::string_view layer = LayerTitle(track.layer());
    const std::string last_label = Steady(vocabulary_.Common(side, *track.path().rbegin()));
    part.kind = WordOf(track.role());
    switch (track.role()) {
      case v1::TRACK_ROLE_HOST_API:
        part.kind = fmt::format("{} call", layer);
        part.label = last_label;
        break;
      case v1::TRACK_ROLE_HOST_TRANSFER:
        part.kind = fmt::format("{} {}", layer, activity);
        break;
      case v1::TRACK_ROLE_KERNEL_ENQUEUE:
        // A program may move from one API to another and run the same kernels.
        part.kind = track.layer() == enqueue_layers_[side] ? kEnqueueKind
                                                           : fmt::format("{} enqueue", layer);
        part.label = owner;
        break;
      case v1::TRACK_ROLE_CU_EXECUTION:
        part.kind = kExecutionKind;
        part.label = part.fixed_name = owner;
        break;
      case v1::TRACK_ROLE_PORT:
      case v1::TRACK_ROLE_STREAM:
      case v1::TRACK_ROLE_STALL:
        part.label = part.fixed_name =
            fmt::format("{}{}{} {}", owner, track.port().empty() ? "" : "/",
                        vocabulary_.Common(side, track.port()), activity);
        break;
      case v1::TRACK_ROLE_FUNCTION:
        part.label = fmt::format("{}/{}", owner, last_label);
        break;
      case v1::TRACK_ROLE_COUNTER:
        part.label = last_label;
        break;
      case v1::TRACK_ROLE_LAYER:
      case v1::TRACK_ROLE_INFERENCE:
        part.kind = Lower(last_label);
        break;
      case v1::TRACK_ROLE_USER:
        part.kind = "user range";
        part.label = CommonPath(side, track, /*steady=*/true);
        break;
      default:
        part.kind = vocabulary_.Common(side, track.path(0));
        part.label = CommonPath(side, track, /*steady=*/true);
    }
    if (part.axis == v1::CLOCK_KIND_SIMULATED) part.kind += " in simulated time";
    return part;
  }

  absl::Status AddGroupsOf(TrackGroup part, std::vector<TrackGroup>& groups) const {
    Both<std::vector<TrackId>> tracks = std::exchange(part.tracks, {});
    ASSIGN_OR_RETURN(const size_t pair_count, SortIntoPairs(tracks));
    const auto add = [&](Both<std::vector<TrackId>> members) {
      const Side side = members[kCandidate].empty() ? kBase : kCandidate;
      if (members[side].empty()) return;
      const bool merged = std::max(members[kBase].size(), members[kCandidate].size()) > 1;
      TrackGroup& group = groups.emplace_back(part);
      group.label =
          PathOf(profile(side).tracks(members[side].front())) + (merged ? " and its like" : "");
      group.tracks = std::move(members);
    };
    for (size_t i = 0; i < pair_count; ++i) add({{{tracks[kBase][i]}, {tracks[kCandidate][i]}}});
    for (std::vector<TrackId>& rest : tracks)
      rest.erase(rest.begin(), rest.begin() + static_cast<ptrdiff_t>(pair_count));
    add(std::move(tracks));
    return absl::OkStatus();
  }

  // Puts partners first, at equal positions, and returns how many pairs there are.
  absl::StatusOr<size_t> SortIntoPairs(Both<std::vector<TrackId>>& tracks) const {
    const auto [fewer, more] = std::minmax({tracks[kBase].size(), tracks[kCandidate].size()});
    if (fewer == 0 || more == 1 || SortIfNamedAlike(tracks)) return fewer;
    if (fewer != more && more > kMaxTracksPairedByContent) return 0;
    ASSIGN_OR_RETURN(const bool begin_alike, SortByContent(tracks));
    if (fewer == more) return fewer;
    // Tracks that were added beside the others leave those as they were. Work spread anew does not.
    int64_t paired = 0;
    for (size_t i = 0; i < fewer; ++i) {
      paired += std::min(profile(kBase).tracks(tracks[kBase][i]).span_count(),
                         profile(kCandidate).tracks(tracks[kCandidate][i]).span_count());
    }
    const int64_t most = std::min(CountSpans(profile(kBase), tracks[kBase]),
                                  CountSpans(profile(kCandidate), tracks[kCandidate]));
    return begin_alike && 20 * paired >= 19 * most ? fewer : 0;
  }

  // Puts partners at equal positions, and says whether each has one by its name.
  bool SortIfNamedAlike(Both<std::vector<TrackId>>& tracks) const {
    Both<std::vector<std::string>> names;
    for (const Side side : kSides) {
      std::vector<std::tuple<std::string, std::string, TrackId>> named;
      for (const TrackId id : tracks[side]) {
        const v1::Track& track = profile(side).tracks(id);
        std::string name = vocabulary_.Common(side, track.compute_unit());
        // Cards are told apart by their order, as their numbers may change.
        if (track.device().empty()) name += CommonPath(side, track, /*steady=*/false);
        named.emplace_back(name, track.device(), id);
      }
      std::ranges::sort(named);
      tracks[side].clear();
      for (const auto& [name, device, id] : named) {
        names[side].push_back(name);
        tracks[side].push_back(id);
      }
    }
    return names[kBase] == names[kCandidate];
  }

  // How a track begins: when, and which name follows which.
  struct Signature {
    TrackId track = 0;
    int64_t first_start = 0;
    std::vector<std::pair<int32_t, int32_t>> successions;
    bool taken = false;
  };

  absl::StatusOr<std::vector<Signature>> SignaturesByFirstUse(
      Side side, const std::vector<TrackId>& tracks) const {
    std::vector<Signature> signatures;
    for (const TrackId track : tracks) {
      ASSIGN_OR_RETURN(const std::vector<FoundSpan> head,
                       FindSpansIn(chunks_by_track_[side][track], *traces_[side], {},
                                   {.limit = kSignatureSpans}));
      Signature& signature = signatures.emplace_back(Signature{track, head.front().span.start});
      int32_t previous = -1;
      for (const FoundSpan& found : head) {
        const int32_t symbol = vocabulary_.SymbolOf(side, found.span.name);
        signature.successions.emplace_back(std::exchange(previous, symbol), symbol);
      }
      std::ranges::sort(signature.successions);
    }
    std::ranges::stable_sort(signatures, {}, &Signature::first_start);
    return signatures;
  }

  // Pairs the tracks that begin most alike, and among equals in the order of their first use.
  // Returns whether every pair begins much alike.
  absl::StatusOr<bool> SortByContent(Both<std::vector<TrackId>>& tracks) const {
    Both<std::vector<Signature>> signatures;
    for (const Side side : kSides) {
      ASSIGN_OR_RETURN(signatures[side],
                       SignaturesByFirstUse(side, std::exchange(tracks[side], {})));
    }
    const size_t count = signatures[kCandidate].size();
    const bool any = count <= kMaxTracksPairedByContent;
    std::vector<std::array<size_t, 5>> options;
    for (size_t i = 0; i < signatures[kBase].size(); ++i) {
      for (size_t j = any ? 0 : i; j < (any ? count : i + 1); ++j) {
        std::vector<std::pair<int32_t, int32_t>> unshared;
        std::ranges::set_symmetric_difference(signatures[kBase][i].successions,
                                              signatures[kCandidate][j].successions,
                                              std::back_inserter(unshared));
        options.push_back({unshared.size(), std::max(i, j) - std::min(i, j), i + j, i, j});
      }
    }
    std::ranges::sort(options);
    bool begin_alike = true;
    for (const auto& [difference, distance, lateness, i, j] : options) {
      Signature& base = signatures[kBase][i];
      Signature& candidate = signatures[kCandidate][j];
      if (base.taken || candidate.taken) continue;
      base.taken = candidate.taken = true;
      tracks[kBase].push_back(base.track);
      tracks[kCandidate].push_back(candidate.track);
      begin_alike =
          begin_alike && 4 * difference <= base.successions.size() + candidate.successions.size();
    }
    for (const Side side : kSides) {
      for (const Signature& signature : signatures[side]) {
        if (!signature.taken) tracks[side].push_back(signature.track);
      }
    }
    return begin_alike;
  }

  Both<const TraceReader*> traces_;
  const Vocabulary& vocabulary_;
  Both<std::vector<std::vector<ChunkPlace>>> chunks_by_track_;
  Both<v1::Layer> enqueue_layers_{};
};

}  // namespace

v1::ClockKind AxisOf(const v1::Clock& clock) {
  return IsOnHostAxis(clock) ? v1::CLOCK_KIND_HOST : clock.kind();
}

absl::StatusOr<std::vector<TrackGroup>> GroupTracks(Both<const TraceReader*> traces,
                                                    const Vocabulary& vocabulary) {
  return TrackGrouper(traces, vocabulary).Group();
}

}  // namespace fabscope::diff

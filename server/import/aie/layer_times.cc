// record_timer_ts.json of the Ryzen AI software: when each layer of a network began and ended.
#include <fmt/format.h>

#include "base/status.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/layer_names.h"

namespace fabscope::aie {
namespace {

// The kinds of the records that start something. That of its end is one less, but for a dispatch.
constexpr int64_t kSubgraphKind = 1;
constexpr int64_t kLayerKind = 3;
constexpr int64_t kLoadKind = 5;
constexpr int64_t kDispatchKind = 10;

std::optional<Identity> RecogniseLayerTimes(const FileHead& head) {
  if (!head.title.starts_with('{') || !Contains(head.start(), "\"record_timer_ts\""))
    return std::nullopt;
  return Identity{.stage = ReadStage::kArray};
}

struct TimerRecord {
  int64_t id = 0;
  int64_t cycle = 0;
};

// From a start to its end.
struct TimedPart {
  int64_t id = 0;
  int64_t start = 0;
  int64_t end = 0;
};

class LayerTimesReader {
 public:
  LayerTimesReader(Import& import, size_t file) : import_(import), file_(file) {}

  absl::Status Read() {
    RETURN_IF_ERROR(import_.WithJson(file_, [&](const Json& root) { ReadRecords(root); }));
    PutInOrder();
    Pair();
    if (parts_[kLayerKind].empty()) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it times no layer in a known way; the small ids of the bf16 flow are not read");
    }
    std::set<LayerKey> timed;
    for (const TimedPart& layer : parts_[kLayerKind])
      timed.emplace(LayerId(layer.id).key, LayerId(layer.id).index);
    ASSIGN_OR_RETURN(names_, ReadLayerNames(import_, timed));
    AddSpans("Inferences", Inferences(), [](const LayerId&) { return LayerName{"inference"}; });
    AddSpans("Dispatches", parts_[kDispatchKind],
             [](const LayerId&) { return LayerName{"dispatch"}; });
    // A subgraph's own records hold its key in their lowest bits.
    AddSpans("Subgraphs", parts_[kSubgraphKind],
             [&](const LayerId& id) { return LayerName{NameOfSubgraph(id.index)}; });
    AddSpans("Subgraph starts", parts_[kLoadKind],
             [&](const LayerId& id) { return LayerName{"start of " + NameOfSubgraph(id.key)}; });
    AddSpans("Layers", parts_[kLayerKind], [&](const LayerId& id) { return NameOfLayer(id); });
    if (unnamed_ > 0) {
      import_.diagnostics().Count(kUnknownName, place(),
                                  "{} of layers have no name; upload the dpu_timestamp_info.json "
                                  "of the same model too",
                                  Counted(unnamed_, "call"));
    }
    return absl::OkStatus();
  }

 private:
  Place place() const { return {import_.file(file_).path}; }

  void ReadRecords(const Json& root) {
    for (const Json& record : root["record_timer_ts"].Items()) {
      const double id = record["id"].Number().value_or(-1);
      const double cycle = record["cycle"].Number().value_or(-1);
      if (std::min(id, cycle) < 0 || std::max(id, cycle) >= static_cast<double>(kMaxTime)) {
        import_.diagnostics().Count(kBadRow, place(),
                                    "a record has no id or cycle, and was dropped");
      } else if (cycle > 0) {
        records_.push_back({static_cast<int64_t>(id), static_cast<int64_t>(cycle)});
      }
    }
  }

  void PutInOrder() {
    if (std::ranges::is_sorted(records_, {}, &TimerRecord::cycle)) return;
    std::ranges::stable_sort(records_, {}, &TimerRecord::cycle);
    import_.diagnostics().Count(
        kWrappedRing, place(),
        "the ring of records wrapped, so it holds only the last {}, and the "
        "first inferences are lost",
        records_.size());
  }

  // A timeline may begin and end within an inference, which is no damage.
  void Pair() {
    std::map<int64_t, TimerRecord> open;
    for (const TimerRecord& record : records_) {
      const int64_t kind = LayerId(record.id).kind;
      const int64_t cycle = record.cycle - records_.front().cycle;
      if (kind == kSubgraphKind || kind == kLayerKind || kind == kLoadKind ||
          kind == kDispatchKind) {
        if (!open.insert_or_assign(kind, TimerRecord{record.id, cycle}).second)
          import_.diagnostics().Count(kStartWithoutEnd, place(), "a record starts what none ends");
        continue;
      }
      const auto start = open.find(kind == kDispatchKind + 1 ? kDispatchKind : kind + 1);
      constexpr int64_t kKeyAndIndex = (1 << 20) - 1;
      if (start == open.end() || ((start->second.id ^ record.id) & kKeyAndIndex) != 0) continue;
      parts_[start->first].push_back({start->second.id, start->second.cycle, cycle});
      open.erase(start);
    }
  }

  // One lasts from the dispatch of the first subgraph until that comes again. Those that the
  // timeline cuts short are left out.
  std::vector<TimedPart> Inferences() {
    std::vector<std::pair<TimedPart, std::vector<int64_t>>> dispatches;
    auto subgraph = parts_[kSubgraphKind].begin();
    for (const TimedPart& dispatch : parts_[kDispatchKind]) {
      std::vector<int64_t> keys;
      for (; subgraph != parts_[kSubgraphKind].end() && subgraph->end <= dispatch.end; ++subgraph) {
        if (subgraph->start >= dispatch.start) keys.push_back(LayerId(subgraph->id).index);
      }
      if (!keys.empty()) dispatches.emplace_back(dispatch, std::move(keys));
    }
    const bool are_alike = std::ranges::all_of(
        dispatches, [&](const auto& each) { return each.second == dispatches.front().second; });
    std::vector<std::pair<TimedPart, size_t>> counted;
    size_t most = 0;
    for (const auto& [dispatch, keys] : dispatches) {
      if (are_alike || keys.front() == names_.first_subgraph) counted.emplace_back(dispatch, 0);
      if (counted.empty()) continue;
      counted.back().first.end = dispatch.end;
      counted.back().second += keys.size();
      most = std::max(most, counted.back().second);
    }
    std::set<int64_t> all_keys;
    for (const TimedPart& each : parts_[kLayerKind]) all_keys.insert(LayerId(each.id).key);
    std::vector<TimedPart> whole;
    for (const auto& [inference, subgraphs] : counted) {
      if (subgraphs == most && subgraphs >= all_keys.size()) whole.push_back(inference);
    }
    return whole;
  }

  std::string NameOfSubgraph(int64_t key) const {
    return names_.subgraphs.contains(key) ? names_.subgraphs.at(key)
                                          : fmt::format("subgraph {}", key);
  }

  LayerName NameOfLayer(const LayerId& id) {
    const auto found = names_.layers.find({id.key, id.index});
    if (found != names_.layers.end()) return found->second;
    ++unnamed_;
    return {fmt::format("layer {} of subgraph {}", id.index, id.key)};
  }

  template <typename NameOf>
  void AddSpans(std::string_view label, const std::vector<TimedPart>& parts,
                const NameOf& name_of) {
    if (parts.empty()) return;
    TraceBuilder& trace = import_.trace();
    v1::Track description;
    description.add_path("NPU");
    description.add_path(std::string(label));
    description.set_clock(trace.Clock("NPU", v1::CLOCK_KIND_CYCLES));
    description.set_role(label == "Layers" ? v1::TRACK_ROLE_LAYER : v1::TRACK_ROLE_INFERENCE);
    const TrackId track = trace.Track(std::move(description));
    for (const TimedPart& part : parts) {
      const LayerName name = name_of(LayerId(part.id));
      trace.Add(track, {.start = part.start,
                        .duration = part.end - part.start,
                        .name = trace.Name(name.name),
                        .detail = trace.Name(name.operation)});
    }
  }

  Import& import_;
  size_t file_;
  std::vector<TimerRecord> records_;
  // By the kind of their starts.
  std::map<int64_t, std::vector<TimedPart>> parts_;
  LayerNames names_;
  int64_t unnamed_ = 0;
};

absl::Status ReadLayerTimes(Import& import, std::span<const size_t> files) {
  return LayerTimesReader(import, files.front()).Read();
}

}  // namespace

const Format kLayerTimes{.id = "npu_layer_times",
                         .title = "NPU layer timeline",
                         .recognise = RecogniseLayerTimes,
                         .read = ReadLayerTimes};

}  // namespace fabscope::aie

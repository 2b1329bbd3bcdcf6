// The JSON of mlir-aie's trace parser: Chrome's form, but with cycles where microseconds belong.
#include <re2/re2.h>

#include "base/status.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/slots.h"
#include "server/import/parse/event_splitter.h"
#include "server/import/parse/json.h"

namespace fabscope::aie {
namespace {

constexpr const char* kStreamName =
    R"((core|mem|shim|memtile)_trace for tile\(?(\d{1,2}), ?(\d{1,3}))";

std::optional<Identity> RecogniseEdgeJson(const FileHead& head) {
  static const RE2 kStream(std::string(R"("name"\s*:\s*")") + kStreamName, RE2::Latin1);
  if (!head.title.starts_with('[') || !RE2::PartialMatch(std::string(head.start()), kStream))
    return std::nullopt;
  return Identity{.stage = ReadStage::kArray};
}

class EdgeReader {
 public:
  EdgeReader(Import& import, size_t file)
      : import_(import), events_(import.Bytes(file), import.file(file).path, import.limits()) {}

  // Metadata comes first, so without `with_edges` this stops at the first edge.
  absl::Status Read(bool with_edges) {
    simdjson::dom::parser parser;
    for (std::string_view text; import_.trace().status().ok() && events_.Next(text);) {
      const absl::StatusOr<Json> event = Json::Parse(parser, text);
      if (event.ok() && (*event)["ph"].Text() == "M") {
        ReadMetadata(*event);
      } else if (!with_edges) {
        break;
      } else if (!event.ok() || !ReadEdge(*event)) {
        import_.diagnostics().Count(kBadRow, events_.place(),
                                    "an event is no edge of a named stream, and was dropped: {}",
                                    Excerpt(text));
      }
    }
    // The parser always closes its list.
    if (with_edges && (events_.ended_inside_event() || events_.ended_inside_list()))
      import_.MarkCutOff(events_.place(), "inside its list of events");
    return events_.status();
  }

  SlotConfig Config() const {
    SlotConfig config;
    for (const auto& [process, stream] : streams_) {
      for (size_t i = 0; i < kSlots; ++i)
        config.slots[stream.source][i].event = stream.slots[i].event;
    }
    return config;
  }

  void Finish() {
    for (auto& [process, stream] : streams_) {
      const bool any_open = std::ranges::any_of(
          stream.slots, [](const SlotEdges& slot) { return slot.since.has_value(); });
      for (size_t i = 0; i < kSlots; ++i) {
        const std::optional<int64_t> since = stream.slots[i].since;
        if (stream.slots[i].event.empty() && !stream.slots[i].track && !since) continue;
        if (since) AddSpan(stream, i, stream.last_edge, kUnfinished);
        v1::Track& track = import_.trace().track(TrackOf(stream, i));
        SetTraced(track, 1, stream.last_edge);
        if (any_open)
          track.set_loss(
              "the JSON does not say when the trace ended, so its last stall is missing; upload "
              "the raw trace");
      }
    }
  }

 private:
  struct SlotEdges {
    std::string event;
    std::optional<TrackId> track;
    std::optional<int64_t> since;
  };

  struct EdgeStream {
    Source source;
    std::array<SlotEdges, kSlots> slots;
    int64_t last_edge = 0;
  };

  void ReadMetadata(const Json& event) {
    static const RE2 kStream(kStreamName);
    const std::string name = ToText(event["args"]["name"].Text(), 200);
    std::string type;
    if (Source source; event["name"].Text() == "process_name" &&
                       RE2::PartialMatch(name, kStream, &type, &source.row, &source.column)) {
      source.module = type == "core"   ? Module::kCore
                      : type == "mem"  ? Module::kMemory
                      : type == "shim" ? Module::kInterface
                                       : Module::kMemoryTile;
      if (std::ssize(streams_) < import_.limits().tracks)
        streams_[event["pid"].Number().value_or(0)].source = source;
    } else if (const auto [stream, slot] = SlotOf(event);
               stream != nullptr && event["name"].Text() == "thread_name" && name != "NONE") {
      stream->slots[slot].event =
          stream->source.module == Module::kCore ? CoreEventNamed(name).value_or(name) : name;
    }
  }

  std::pair<EdgeStream*, size_t> SlotOf(const Json& event) {
    const auto stream = streams_.find(event["pid"].Number().value_or(0));
    const size_t slot = Coordinate(event["tid"].Number()).value_or(kSlots);
    return {stream == streams_.end() || slot >= kSlots ? nullptr : &stream->second, slot};
  }

  bool ReadEdge(const Json& event) {
    const auto [stream, slot] = SlotOf(event);
    const double written = event["ts"].Number().value_or(-1);
    if (stream == nullptr || written < 0 || written >= static_cast<double>(kMaxTime)) return false;
    const auto time = static_cast<int64_t>(written);
    std::optional<int64_t>& since = stream->slots[slot].since;
    const bool begins = event["ph"].Text() == "B";
    if (begins ? since.has_value() : event["ph"].Text() != "E" || !since || *since > time)
      return false;
    if (!begins) AddSpan(*stream, slot, time, 0);
    since = begins ? std::optional(time) : std::nullopt;
    stream->last_edge = std::max(stream->last_edge, time);
    return true;
  }

  TrackId TrackOf(EdgeStream& stream, size_t index) {
    SlotEdges& slot = stream.slots[index];
    if (slot.event.empty()) slot.event = fmt::format("slot{}", index);
    if (!slot.track)
      slot.track = import_.trace().Track(DescribeEventTrack(import_, stream.source, 0, slot.event),
                                         std::to_string(index));
    return *slot.track;
  }

  void AddSpan(EdgeStream& stream, size_t index, int64_t end, uint32_t flags) {
    const TrackId track = TrackOf(stream, index);
    const int64_t start = *stream.slots[index].since;
    import_.trace().Add(track, {.start = start,
                                .duration = end - start,
                                .name = import_.trace().Name(stream.slots[index].event),
                                .flags = flags});
  }

  Import& import_;
  EventSplitter events_;
  // By process.
  std::map<double, EdgeStream> streams_;
};

absl::Status ReadEdgeJson(Import& import, std::span<const size_t> files) {
  // The raw trace is exact, so beside one this only names its slots.
  const bool has_raw = std::ranges::any_of(import.set().files, [](const InputFile& file) {
    return file.format == &kRawTrace && file.verdict == Verdict::kRead;
  });
  if (has_raw) return absl::OkStatus();
  EdgeReader reader(import, files.front());
  RETURN_IF_ERROR(reader.Read(/*with_edges=*/true));
  reader.Finish();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SlotConfig> ReadSlotsOfEdgeJson(Import& import, size_t file) {
  EdgeReader reader(import, file);
  RETURN_IF_ERROR(reader.Read(/*with_edges=*/false));
  return reader.Config();
}

const Format kEdgeJson{.id = "aie_trace_json",
                       .title = "mlir-aie trace JSON",
                       .recognise = RecogniseEdgeJson,
                       .read = ReadEdgeJson};

}  // namespace fabscope::aie

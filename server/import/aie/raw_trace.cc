// Raw event traces, as mlir-aie and XRT take them from the hardware.
#include <ranges>

#include "base/paths.h"
#include "base/status.h"
#include "present/table.h"
#include "server/import/aie/delay.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/packets.h"
#include "server/import/aie/slots.h"

namespace fabscope::aie {
namespace {

constexpr std::string_view kXrtSeries = "xrt";
constexpr std::string_view kNoTraceProblem =
    "it holds words, but not the packets of an AI Engine trace; check the trace buffer's offset "
    "and size";
constexpr size_t kMaxPcRows = 200;

std::optional<Identity> RecogniseRawTrace(const FileHead& head) {
  const bool as_text = HoldsWordsAsText(head.bytes);
  const std::vector<uint32_t> words = FirstWords(head.bytes);
  int good = 0;
  int bad = 0;
  bool has_start = false;
  for (size_t at = 0; at + kPacketWords <= words.size(); at += kPacketWords) {
    if (IsPadding(Packet(&words[at], kPacketWords))) continue;
    ++(SourceOfHeader(words[at]) ? good : bad);
    has_start =
        has_start || (bad == 0 && words[at + 1] >> 24 >= 0xF0 && words[at + 1] >> 24 <= 0xF2);
  }
  // Test vectors are words too, and small numbers pass for headers.
  const bool is_named = Contains(Lower(BaseName(head.path)), "trace");
  if (good > 3 * bad && (has_start || (is_named && (as_text || good >= 8)))) {
    return Identity{
        .stage = ReadStage::kArray,
        .series = std::string(as_text && Lower(head.title).starts_with("0x") ? kXrtSeries : ""),
        .details = Form{.is_text = as_text}};
  }
  if (!as_text || !is_named) return std::nullopt;
  return Identity{
      .role = FileRole::kUnsupported,
      .problem = std::string(good + bad > 0 ? kNoTraceProblem
                                            : "it starts with nothing but zeros: the trace never "
                                              "started, or was not copied back"),
      .details = Form{.is_text = true}};
}

class RawTraceReader {
 public:
  RawTraceReader(Import& import, SlotConfig config, bool of_xrt)
      : import_(import),
        array_(*import.profile().mutable_array()),
        config_(std::move(config)),
        of_xrt_(of_xrt) {}

  absl::Status Read(std::span<const size_t> files) {
    // XRT divides its buffer among its streams, of which each has a file, used or not.
    const auto shares =
        std::ssize(files) + std::ranges::count_if(import_.set().files, [](const InputFile& file) {
          return file.blank && Contains(Lower(BaseName(file.path)), "aie_trace");
        });
    const int64_t capacity =
        of_xrt_ ? TraceBufferBytes(import_.profile()) / shares : config_.buffer_bytes;
    if (of_xrt_) array_.set_total_buffer_bytes(TraceBufferBytes(import_.profile()));
    for (const size_t file : files) RETURN_IF_ERROR(ReadFile(file, capacity));
    if (streams_.empty())
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it holds no packet of a trace; check that the trace started, and that its "
                  "buffer was copied back");
    if (array_.generation() == 0) array_.set_generation(config_.generation);
    if (of_xrt_) NoteHowXrtTraced();
    FindColumnShift();
    for (auto& [source, stream] : streams_) RETURN_IF_ERROR(FinishStream(source, stream));
    const bool counts_by_timers = of_xrt_ && std::ranges::all_of(streams_, [](const auto& entry) {
                                    return entry.second.frames.start_timer().has_value();
                                  });
    if (counts_by_timers) RETURN_IF_ERROR(PlaceTraceOnHostAxis(import_));
    std::stable_sort(pcs_.mutable_rows()->pointer_begin(), pcs_.mutable_rows()->pointer_end(),
                     [](const auto* a, const auto* b) {
                       return a->values(3).number_value() > b->values(3).number_value();
                     });
    pcs_.set_omitted_rows(std::max(pcs_.rows_size() - int{kMaxPcRows}, 0));
    pcs_.mutable_rows()->DeleteSubrange(pcs_.rows_size() - pcs_.omitted_rows(),
                                        pcs_.omitted_rows());
    if (!pcs_.rows().empty()) RETURN_IF_ERROR(import_.AddReportedTable(std::move(pcs_)));
    return import_.AddReportedTable(std::move(table_));
  }

 private:
  struct Stream {
    FrameDecoder frames;
    std::string_view path;
    std::string loss;
  };

  void FindColumnShift() {
    if (import_.options().has_column_shift()) {
      array_.set_column_shift(import_.options().column_shift());
    } else if (config_.may_be_shifted && !config_.slots.empty()) {
      const auto sources = streams_ | std::views::keys;
      array_.set_column_shift(ShiftOf(config_, {sources.begin(), sources.end()}));
    }
  }

  void NoteHowXrtTraced() {
    if (array_.first_core_row() == 0) {
      // Ryzen AI has one row of memory tiles, and Versal two or none.
      int32_t row = array_.generation() > 1 ? 3 : 1;
      for (const auto& [source, stream] : streams_) {
        if (source.module == Module::kCore || source.module == Module::kMemory)
          row = std::min(row, source.row);
      }
      array_.set_first_core_row(row);
    }
    NoteStartEvent(config_.start_event, import_);
    if (config_.is_generation_guessed) {
      import_.diagnostics().Count(
          kGuessedGeneration, {},
          "no file says which generation of AI Engine this is, so the first was guessed, and rows "
          "and event names may be wrong; upload aie_event_timestamps.bin or "
          "aie_control_config.json too");
    }
    if (config_.stops_at_event1) {
      import_.diagnostics().Count(kStopsAtEvent1, {},
                                  "XRT stops this trace at event1(), so a kernel that calls "
                                  "event1() itself ends it early");
    }
  }

  absl::Status ReadFile(size_t file, int64_t capacity) {
    const std::string& path = import_.file(file).path;
    int64_t good = 0;
    int64_t bad = 0;
    bool ends_in_padding = false;
    ASSIGN_OR_RETURN(
        const int64_t words,
        ReadPackets(import_, file, IsInTextForm(import_.file(file)), [&](Packet packet) {
          ends_in_padding = IsPadding(packet);
          if (ends_in_padding) return;
          const std::optional<Source> source = SourceOfHeader(packet[0]);
          ++(source ? good : bad);
          if (!source) return;
          auto stream = streams_.find(*source);
          if (stream == streams_.end())
            stream = streams_.emplace(*source, Stream{{import_, *source, of_xrt_}, path}).first;
          for (const uint32_t word : packet.subspan(1)) stream->second.frames.AddWord(word);
        }));
    if (bad > good)
      return Fail(v1::ERROR_REASON_NO_PROFILING_FILES, "{}: {}", path, kNoTraceProblem);
    if (bad > 0)
      import_.diagnostics().Count(kBadPart, {path},
                                  "{} had no valid header, so later times may be too early",
                                  Counted(bad, "packet"));
    const int64_t used = (good + bad) * int64_t{sizeof(uint32_t) * kPacketWords};
    const int64_t size = words * int64_t{sizeof(uint32_t)};
    const auto reaches = [size](int64_t bytes) { return 50 * size >= 49 * bytes; };
    if (size <= config_.buffer_bytes_if_old && reaches(config_.buffer_bytes_if_old))
      capacity = config_.buffer_bytes_if_old;
    // A writer that drops the padding leaves a size that no buffer has.
    int64_t room = capacity > 0 ? capacity : ends_in_padding || size % 1024 == 0 ? size : 0;
    if (of_xrt_ && ReusesTraceBuffer(import_.profile())) room = 0;
    const bool is_full = room > 0 && !ends_in_padding && reaches(room);
    if (used > array_.trace_bytes()) {
      array_.set_trace_bytes(used);
      array_.set_buffer_bytes(room);
    }
    for (auto& [source, stream] : streams_) {
      if (stream.path != path) continue;
      if (bad > 0) stream.loss = "some packets of the trace are damaged";
      if (is_full && !stream.frames.has_stop()) {
        stream.loss = kFullBufferLoss;
        array_.set_buffer_full(true);
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::array<Slot, kSlots>> SlotsOf(Source source, const Stream& stream) {
    const v1::ArrayOptions& options = import_.options();
    std::array<Slot, kSlots> slots;
    if (source.module == Module::kCore && !options.slots().empty()) {
      for (int i = 0; i < std::min(options.slots_size(), int{kSlots}); ++i) {
        const std::optional<int64_t> number = ParseInt(options.slots(i));
        const std::optional<std::string> name =
            number ? EventName(array_.generation(), Module::kCore, *number)
                   : CoreEventNamed(options.slots(i));
        if (!name)
          return Fail(v1::ERROR_REASON_BAD_REQUEST,
                      "a core has no event '{}'; name one such as LOCK_STALL, or give its number",
                      options.slots(i));
        // It would give a core two tracks of that event.
        if (!name->empty() && std::ranges::count(slots, *name, &Slot::event) > 0) {
          return Fail(
              v1::ERROR_REASON_BAD_REQUEST,
              "{} is in the slots twice; name each event once, and write NONE for a slot to skip",
              *name);
        }
        slots[i].event = *name == "NONE" ? "" : *name;
      }
      return slots;
    }
    source.column -= array_.column_shift();
    if (const auto found = config_.slots.find(source); found != config_.slots.end())
      return found->second;
    import_.diagnostics().Count(kUnknownSlots, {stream.path},
                                "nothing says which events a stream's slots hold, so its stalls "
                                "are unknown; upload {} too, or give --slots or --column-shift",
                                of_xrt_ ? "aie_event_runtime_config.json" : "the generated MLIR");
    for (size_t i = 0; i < kSlots; ++i) slots[i].event = fmt::format("slot{}", i);
    return slots;
  }

  void ReportDamage(Stream& stream) {
    const FrameDecoder& frames = stream.frames;
    Diagnostics& diagnostics = import_.diagnostics();
    if (frames.mode() == TraceMode::kExecution) {
      diagnostics.Count(kUnsupportedStream, {stream.path},
                        "a core was traced in execution mode, which has no public specification; "
                        "trace events instead, or simulate with --dump-vcd");
    } else if (!frames.start_timer()) {
      diagnostics.Count(kTraceGap, {stream.path},
                        "a stream has no Start frame, so its times count from its first event");
    }
    if (frames.later_launches() > 0) {
      diagnostics.Count(kSeveralLaunches, {stream.path},
                        "a stream holds {} launches; its figures are over all of them",
                        frames.later_launches() + 1);
    }
    if (frames.restarts() > 0) {
      diagnostics.Count(kTraceGap, {stream.path},
                        "a stream starts again in its middle, most likely after the trace unit "
                        "overran; trace fewer events");
      stream.loss = "the trace unit lost events";
    }
    if (frames.bad_frames() > 0) {
      diagnostics.Count(kBadPart, {stream.path}, "{} of a stream could not be read",
                        Counted(frames.bad_frames(), "frame"));
      stream.loss = "some frames of the trace are damaged";
    }
  }

  absl::Status FinishStream(const Source& source, Stream& stream) {
    constexpr std::array<std::string_view, 3> kModes = {"event-time", "event-PC", "execution"};
    FrameDecoder& frames = stream.frames;
    frames.Finish();
    ReportDamage(stream);
    const int32_t first_core_row = of_xrt_ ? array_.first_core_row() : 0;
    const v1::Track any = DescribeEventTrack(import_, source, first_core_row, "");
    const std::string label = any.path(0) + (any.has_tile() ? " " + Lower(any.path(1)) : "");
    const bool has_times = frames.mode() == TraceMode::kEventTime;
    AddRow(table_, {label, kModes[static_cast<size_t>(frames.mode())],
                    frames.start_timer() ? Cell(*frames.start_timer()) : Cell(),
                    frames.has_stop() ? "yes" : "no",
                    has_times ? Cell(frames.now() - frames.origin()) : Cell(),
                    has_times ? Cell(frames.edges()) : Cell(),
                    frames.pc_frames() > 0 ? Cell(frames.pc_frames()) : Cell()});
    if (frames.mode() == TraceMode::kExecution) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto slots, SlotsOf(source, stream));
    for (const auto& [place, cycles] : frames.cycles_at_pc())
      AddRow(pcs_, {label, slots[place.first].event, place.second, cycles});
    for (size_t i = 0; has_times && i < kSlots; ++i) {
      const std::string event = slots[i].event.empty() ? fmt::format("slot{}", i) : slots[i].event;
      if (slots[i].event.empty() && !frames.HasOutput(i)) continue;
      v1::Track track = DescribeEventTrack(
          import_, {source.column, source.row, slots[i].of_core ? Module::kCore : source.module},
          first_core_row, event);
      SetTraced(track, frames.origin() + 1, frames.now() + 1);
      track.set_loss(stream.loss);
      const SlotOutput& output = frames.OutputOf(i);
      Redescribe(import_, output.track, std::move(track));
      import_.profile().set_names(output.name, ToText(event));
    }
    return absl::OkStatus();
  }

  Import& import_;
  stored::v1::Array& array_;
  SlotConfig config_;
  bool of_xrt_;
  std::map<Source, Stream> streams_;
  v1::Table table_ = MakeTable("trace_streams", "Trace streams", v1::SOURCE_TRACE,
                               {{"stream", "Stream"},
                                {"mode", "Mode"},
                                {"start_timer", "Timer at start"},
                                {"stopped", "Stopped"},
                                {"traced_cycles", "Traced", "cycles"},
                                {"edges", "Edges"},
                                {"pc_frames", "PC frames"}});
  v1::Table pcs_ = MakeTable(
      "program_counters", "Events by program counter", v1::SOURCE_TRACE,
      {{"stream", "Stream"}, {"event", "Event"}, {"pc", "PC"}, {"cycles", "Asserted", "cycles"}});
};

absl::Status ReadRawTrace(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(SlotConfig config, ReadSlotConfig(import));
  return RawTraceReader(import, std::move(config),
                        import.file(files.front()).identity.series == kXrtSeries)
      .Read(files);
}

}  // namespace

const Format kRawTrace{.id = "aie_trace",
                       .title = "AI Engine trace",
                       .recognise = RecogniseRawTrace,
                       .read = ReadRawTrace,
                       .is_last_resort = true};

}  // namespace fabscope::aie

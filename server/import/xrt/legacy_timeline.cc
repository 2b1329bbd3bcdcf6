// The timeline of releases up to 2020.2. Its rows get the tracks that a VTF trace would give them.
#include <list>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "server/import/import.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/preamble.h"
#include "server/import/xrt/stamp.h"
#include "server/import/xrt/tracks.h"

namespace fabscope::xrt {
namespace {

std::optional<Identity> RecogniseTimeline(const FileHead& head) {
  if (!HasTitle(head, "Timeline Trace")) return std::nullopt;
  return Identity{
      .variant = v1::LAYER_OPENCL, .slot = "timeline", .details = ReadPreambleTimes(head)};
}

class TimelineReader {
 public:
  TimelineReader(Import& import, size_t file)
      : import_(import),
        trace_(import.trace()),
        lines_(import.Lines(file)),
        // SDAccel 2016.2 writes no footer, and no time since the epoch.
        needs_footer_(StampOf(import.file(file)).epoch_ms.has_value()) {}

  absl::Status Read() {
    bool in_footer = false;
    bool cut_in_line = false;
    for (std::string_view line; lines_.Next(line) && trace_.status().ok();) {
      row_.Parse(line);
      if (std::string_view title = row_[0]; in_rows_ && ConsumeSuffix(title, "Timeline Trace")) {
        import_.MarkJoined(lines_.place());
        break;
      }
      in_footer = in_footer || EqualsIgnoringCase(row_[0], "Footer");
      if (row_.empty() || in_footer) continue;
      cut_in_line = lines_.unterminated() && (needs_footer_ || !line.ends_with(",,"));
      if (!cut_in_line) ReadRow();
      if (open_count_ > import_.limits().open_spans) return import_.RefuseOpenSpans(lines_.place());
    }
    RETURN_IF_ERROR(lines_.status());
    CountOpenSpans();
    if (lost_bursts_) MarkLostBursts();
    if (cut_in_line || (needs_footer_ && !in_footer)) {
      import_.MarkCutOff(lines_.place(),
                         cut_in_line ? "in the middle of a line" : "before its footer");
      for (const auto& [key, track] : tracks_) trace_.MarkLoss(track, "the trace file is cut off");
    }
    return absl::OkStatus();
  }

 private:
  enum Field : uint8_t {
    kTime,
    kName,
    kStage,
    kObject,
    kSize,
    kExecutionId,
    kBurstStart = 9,
    kBurstEnd,
    kEventId,
    kCallId = 13
  };

  struct OpenSpan {
    int64_t line;
    TrackId track;
    Span span;
  };

  using Parts = std::vector<std::string_view>;

  void ReadRow() {
    const std::optional<int64_t> time = ParseMsAsNs(row_[kTime]);
    if (!time) {
      const bool is_heading = EqualsIgnoringCase(row_[0], "Time_msec");
      if (in_rows_ && !is_heading) Drop("has no time");
      if (!in_rows_) ReadPreambleLine(row_, import_.environment());
      in_rows_ = in_rows_ || is_heading;
      return;
    }
    const Parts parts = Split(row_[kName], '|');
    const std::string kind = Lower(parts[0]);
    if (kind == "dependency_event") return ReadDependency();
    if (kind == "kernel") return ReadKernel(*time, parts);
    if (kind.starts_with("kernel_")) return ReadBurst(kind, parts);
    if (parts.size() == 1 && Contains(kind, "_buffer")) return ReadTransfer(*time, kind);
    if (parts.size() == 2 && (IsStage("START") || IsStage("END"))) return ReadCall(*time, parts);
    if (row_.size() < 3) return Drop("is too short");
    import_.diagnostics().Count(kUnknownEvent, lines_.place(), "rows such as '{}' were passed over",
                                Excerpt(row_[kName]));
  }

  // The file counts commands from 0, and spans from 1.
  int64_t EventIn(size_t field) const {
    const int64_t id = ParseInt(row_[field]).value_or(-1);
    return id >= 0 && id < INT64_MAX ? id + 1 : 0;
  }

  void ReadDependency() {
    const int64_t prerequisite = EventIn(kObject);
    const int64_t dependent = EventIn(kSize);
    if (prerequisite == 0 || dependent == 0) return Drop("names no two commands");
    trace_.AddLink(v1::LAYER_OPENCL, prerequisite, dependent);
  }

  void ReadCall(int64_t time, const Parts& parts) {
    latest_host_time_ = std::max(latest_host_time_, time);
    const std::optional<int64_t> queue = ParseInt(parts[1]);
    const std::string label = queue ? fmt::format("Queue {:#x}", *queue) : ToText(parts[1]);
    Pair(HostTrack("OpenCL API Calls", label), row_[kCallId],
         {.start = time,
          .name = trace_.Name(parts[0]),
          .flags = LoadsDesign(parts[0]) ? uint32_t{kLoadsDesign} : 0});
  }

  void ReadTransfer(int64_t time, std::string_view kind) {
    const char* label = kind.starts_with("read")   ? "Read"
                        : kind.starts_with("copy") ? "Copy"
                                                   : "Write";
    const Parts place = Split(row_[kObject], '|');
    const std::optional<int64_t> bytes = ParseInt(row_[kSize]);
    if (!bytes && !row_[kSize].empty()) {
      import_.diagnostics().Count(kBadRow, lines_.place(), "the size '{}' is not a whole number",
                                  Excerpt(row_[kSize]));
    }
    Pair(HostTrack("Data Transfer", label), row_[kEventId],
         {.start = time,
          .amount = std::max<int64_t>(bytes.value_or(0), 0),
          .address = ParseAddress(place[0]).value_or(0),
          .start_event = EventIn(kEventId),
          .end_event = EventIn(kEventId),
          .name = trace_.Name(row_[kName]),
          .detail = place.size() > 1 ? trace_.Name(place[1]) : kNoName,
          .flags = bytes ? uint32_t{kHasBytes} : 0});
  }

  // KERNEL|device|xclbin|kernel|work size|unit, where the unit of an enqueue is "all".
  void ReadKernel(int64_t time, const Parts& parts) {
    if (parts.size() < 6 || parts[3].empty() || parts[5].empty()) return Drop("names no kernel");
    import_.AddKernel(parts[3]);
    Span span{.start = time, .name = trace_.Name(parts[3])};
    if (parts[5] == "all") {
      span.detail = trace_.Name(parts[4]);
      span.start_event = span.end_event = EventIn(kEventId);
      const std::string label = ToText(fmt::format("{}:{}:{}", parts[1], parts[2], parts[3]));
      return Pair(HostTrack("Kernel Enqueues", label), row_[kEventId], span);
    }
    // Without monitors the host times the unit, and then the row names a host object.
    const bool host_timed = !row_[kObject].empty();
    if (!host_timed && !IsPlausible(time)) return Drop("lies far outside the run");
    Pair(DeviceTrack(parts, parts[5], {"Executions"}, host_timed), row_[kExecutionId], span);
  }

  // Kind|device|xclbin[|kernel|unit[|port-memory]], with both times in one row.
  void ReadBurst(const std::string& kind, const Parts& parts) {
    const std::optional<int64_t> start = ParseMsAsNs(row_[kBurstStart]);
    const std::optional<int64_t> end = ParseMsAsNs(row_[kBurstEnd]);
    if (parts.size() < 3 || parts[1].empty() || (parts.size() > 4 && parts[4].empty())) {
      return Drop("names no compute unit", /*on_device=*/true);
    }
    if (!start || !end || *end < *start || !IsPlausible(*start) || !IsPlausible(*end)) {
      return Drop("has impossible times", /*on_device=*/true);
    }
    const std::string port = ToText(parts.size() > 5 ? parts[5] : row_[kObject]);
    const std::string stage = Lower(row_[kStage]);
    std::vector<std::string> labels = {port,
                                       kind == "kernel_read" ? "Read Channel" : "Write Channel"};
    if (kind == "kernel_stall") {
      labels = {"Stall", ToText(row_[kStage])};
    } else if (kind.starts_with("kernel_stream")) {
      labels[1] = Contains(stage, "stall")    ? "Link Stall"
                  : Contains(stage, "starve") ? "Link Starve"
                                              : "Stream Activity";
    }
    trace_.Add(DeviceTrack(parts, parts.size() > 4 ? parts[4] : "", labels, /*host_timed=*/false),
               {.start = *start, .duration = *end - *start, .name = trace_.Name(parts[0])});
  }

  // Device rows are written after they happen, so the host has got about as far.
  bool IsPlausible(int64_t time) const {
    constexpr int64_t kSlackNs = 60'000'000'000;
    return time > -kSlackNs && (latest_host_time_ == 0 || time < 2 * latest_host_time_ + kSlackNs);
  }

  bool IsStage(std::string_view stage) const { return EqualsIgnoringCase(row_[kStage], stage); }

  // Spans with one name and id, which 2016.2 leaves empty, end in the order that they began.
  void Pair(TrackId track, std::string_view id, const Span& event) {
    if (IsStage("QUEUE") || IsStage("SUBMIT")) return;
    const std::string key = fmt::format("{}|{}", row_[kName], id);
    if (IsStage("START")) {
      open_[key].push_back({lines_.place().line, track, event});
      ++open_count_;
      return;
    }
    if (!IsStage("END")) return Drop("is neither a START nor an END");
    const auto found = open_.find(key);
    if (found == open_.end()) return CountLoneEnd(track);
    OpenSpan open = found->second.front();
    found->second.pop_front();
    --open_count_;
    if (found->second.empty()) open_.erase(found);
    open.span.duration = event.start - open.span.start;
    if (open.span.duration >= 0) return trace_.Add(open.track, open.span);
    import_.diagnostics().Count(kEndBeforeStart, lines_.place(),
                                "'{}' ends before it starts, and was dropped",
                                Excerpt(row_[kName]));
    trace_.MarkLoss(open.track, "some spans end before they start");
  }

  void CountLoneEnd(TrackId track) {
    if (trace_.track(track).role() == v1::TRACK_ROLE_HOST_TRANSFER) {
      import_.diagnostics().Count(
          kEmptyTransfer, lines_.place(),
          "a transfer that never started moved nothing, and is not counted");
      return;
    }
    import_.diagnostics().Count(kEndWithoutStart, lines_.place(), "'{}' ends but never began",
                                Excerpt(row_[kName]));
    trace_.MarkLoss(track, "some spans have no start");
  }

  void CountOpenSpans() {
    std::map<int64_t, const OpenSpan*> by_line;
    for (const auto& [key, spans] : open_) {
      for (const OpenSpan& open : spans) by_line[open.line] = &open;
    }
    for (const auto& [line, open] : by_line)
      import_.DropUnendedSpan({lines_.place().file, line}, open->track, open->span.name);
  }

  void MarkLostBursts() {
    for (const auto& [key, id] : tracks_) {
      const v1::TrackRole role = trace_.track(id).role();
      if (role == v1::TRACK_ROLE_PORT || role == v1::TRACK_ROLE_STALL) {
        trace_.MarkLoss(id, "some rows of the device's trace are corrupt");
      }
    }
  }

  void Drop(std::string_view cause, bool on_device = false) {
    lost_bursts_ = lost_bursts_ || on_device;
    import_.diagnostics().Count(kBadRow, lines_.place(), "a row {} and was dropped: '{}'", cause,
                                Excerpt(row_.Joined(0)));
  }

  TrackId HostTrack(const std::string& group, const std::string& label) {
    const auto [entry, is_new] = tracks_.try_emplace(group + "|" + label);
    if (is_new) {
      const std::vector<Label> path = {{"OpenCL Host Trace"}, {group}, {label}};
      entry->second = trace_.Track(DescribeHostTrack(path));
    }
    return entry->second;
  }

  TrackId DeviceTrack(const Parts& parts, std::string_view unit,
                      const std::vector<std::string>& labels, bool host_timed) {
    const auto [entry, is_new] = tracks_.try_emplace(fmt::format(
        "{}|{}|{}|{}|{}|{}", parts[1], parts[2], unit, labels.front(), labels.back(), host_timed));
    if (!is_new) return entry->second;
    const std::string device = ToText(parts[1]);
    std::vector<Label> path = {{device}, {ToText(parts[2])}};
    if (!unit.empty()) path.push_back({"Compute Unit " + ToText(unit)});
    for (const std::string& label : labels) path.push_back({label});
    v1::Track track = DescribeDeviceTrack(path);
    track.set_device(device);
    if (parts.size() > 3) track.set_kernel(ToText(parts[3]));
    if (!host_timed) track.set_clock(trace_.Clock(device, v1::CLOCK_KIND_DEVICE));
    return entry->second = trace_.Track(std::move(track));
  }

  Import& import_;
  TraceBuilder& trace_;
  LineReader lines_;
  bool needs_footer_;
  Row row_;
  bool in_rows_ = false;
  bool lost_bursts_ = false;
  int64_t latest_host_time_ = 0;
  absl::flat_hash_map<std::string, TrackId> tracks_;
  absl::flat_hash_map<std::string, std::list<OpenSpan>> open_;
  int64_t open_count_ = 0;
};

absl::Status ReadTimeline(Import& import, std::span<const size_t> files) {
  if (const auto epoch_ms = StampOf(import.file(files.front())).epoch_ms)
    import.SetStartTime(*epoch_ms);
  return TimelineReader(import, files.front()).Read();
}

}  // namespace

const Format kLegacyTimeline{.id = "xrt_timeline",
                             .title = "timeline trace",
                             .recognise = RecogniseTimeline,
                             .read = ReadTimeline,
                             .is_table = true};

}  // namespace fabscope::xrt

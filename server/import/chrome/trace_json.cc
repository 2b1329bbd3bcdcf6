// Chrome trace JSON, as Perfetto, many profilers and Fabscope's own export write it.
#include <cmath>

#include <absl/hash/hash.h>
#include <re2/re2.h>

#include "base/status.h"
#include "server/import/chrome/formats.h"
#include "server/import/chrome/open_spans.h"
#include "server/import/chrome/threads.h"
#include "server/import/parse/event_splitter.h"
#include "server/import/parse/row.h"
#include "server/model/clock.h"

namespace fabscope::chrome {
namespace {

std::optional<Identity> RecogniseTraceJson(const FileHead& head) {
  static const RE2 kArray(R"((?s)\A\s*\[\s*\{.*"ph"\s*:\s*".")", RE2::Latin1);
  // Some writers put much before the events, and then their other members give them away.
  static const RE2 kObject(
      R"((?s)\A\s*\{.*"(traceEvents|displayTimeUnit|systemTraceEvents|stackFrames|deviceProperties)\"\s*:)",
      RE2::Latin1);
  const std::string start(head.bytes.substr(0, 256 << 10));
  if (!RE2::PartialMatch(start, kArray) && !RE2::PartialMatch(start, kObject)) return std::nullopt;
  const bool is_export = Contains(head.bytes.substr(0, 200), R"("fabscope_run")");
  return Identity{.stage = ReadStage::kForeign, .details = Writer{.is_fabscope = is_export}};
}

class TraceJsonReader {
 public:
  TraceJsonReader(Import& import, size_t file)
      : import_(import),
        trace_(import.trace()),
        file_(static_cast<int64_t>(file)),
        path_(import.file(file).path),
        events_(import.Bytes(file), path_, import.limits()),
        threads_(import, path_),
        open_(import, path_) {}

  absl::Status Read() {
    for (std::string_view text; trace_.status().ok() && events_.Next(text);) {
      text_ = text;
      if (RepeatsFirstList()) break;
      if (const absl::StatusOr<Json> event = Json::Parse(parser_, text); event.ok()) {
        RETURN_IF_ERROR(ReadEvent(*event));
      } else {
        Drop("is not valid JSON");
      }
    }
    RETURN_IF_ERROR(events_.status());
    if (!events_.found_events()) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "it has no list of events named `traceEvents`; export the trace again as Chrome "
                  "trace JSON");
    }
    if (events_.left_out_second_list() || has_copy_) {
      import_.MarkJoined(events_.place());
    } else if (events_.found_second_list()) {
      import_.diagnostics().Count(kJoinedFile, {path_},
                                  "several lists of events were joined, and all are read as one "
                                  "trace; what is in two of them counts twice");
    }
    RETURN_IF_ERROR(open_.Finish());
    if (events_.ended_inside_event() || (events_.ended_inside_list() && !events_.is_bare_array())) {
      import_.MarkCutOff(events_.place(), events_.ended_inside_event()
                                              ? "in the middle of an event"
                                              : "inside its list of events");
      threads_.MarkLoss("the trace file is cut off");
    }
    if (dropped_any_) threads_.MarkLoss("some events of the trace could not be read");
    threads_.Finish();
    return absl::OkStatus();
  }

 private:
  // Joined arrays may be of several processes. But no two have the very same first event in time.
  bool RepeatsFirstList() {
    if (first_timed_event_.empty()) return false;
    has_copy_ = events_.found_second_list() && text_ == first_timed_event_;
    return has_copy_;
  }

  absl::Status ReadEvent(const Json& event) {
    const std::string_view phase = event["ph"].Text();
    if (phase == "M") return threads_.Describe(event);
    if (first_timed_event_.empty()) first_timed_event_ = text_;
    if (phase.size() != 1) {
      // Some writers close the list with an empty object, to be rid of the last comma.
      if (!event.Members().empty()) Drop("has no phase");
    } else if ((phase == "s" || phase == "f") && threads_.Exported(event)) {
      if (phase == "f") ReadDependency(event);
    } else if (!Contains("XBEiIRCbenSF", phase)) {
      import_.diagnostics().Count(kUnknownEvent, events_.place(),
                                  "events of the phase '{}' were passed over", Excerpt(phase));
    } else if (!event["ts"].Number()) {
      Drop("has no time");
    } else if (phase == "C") {
      ReadSamples(event);
    } else {
      return ReadSpan(phase.front(), event);
    }
    return absl::OkStatus();
  }

  absl::Status ReadSpan(char phase, const Json& event) {
    const bool is_async = Contains("benSF", {&phase, 1});
    const TrackId track = TrackOf(event, is_async);
    const std::optional<int64_t> time = TimeOf(event, track);
    if (!time) return absl::OkStatus();
    Span span{.start = *time, .name = trace_.Name(event["name"].Word())};
    ReadArguments(event, track, span);
    if (Contains("BbSEeF", {&phase, 1})) {
      return open_.Add({*time, events_.place().line, is_async ? AsyncScope(event) : track, track,
                        span.name, span.detail, Contains("EeF", {&phase, 1})});
    }
    const double ticks =
        phase == 'X' ? event["dur"].Number().value_or(-1) * TicksPerUnit(track) : 0;
    if (ticks < 0 || ticks >= static_cast<double>(kMaxTime - std::abs(span.start))) {
      Drop("has no usable duration");
      return absl::OkStatus();
    }
    span.duration = std::llround(ticks);
    if (phase != 'X') span.flags |= kInstant;
    trace_.Add(track, span);
    return absl::OkStatus();
  }

  // The event at the start of an exported span, or 0. The next number is that at its end.
  int64_t EventOfSpan(const Json& id) const {
    constexpr int64_t kIdsOfAFile = int64_t{1} << 40;
    const int64_t number = ParseInt(id.Word()).value_or(-1);
    return number < 0 || number >= kIdsOfAFile ? 0 : 2 * (file_ * kIdsOfAFile + number) + 1;
  }

  void ReadDependency(const Json& event) {
    const int64_t awaited = EventOfSpan(event["args"]["from"]);
    const int64_t waiter = EventOfSpan(event["args"]["to"]);
    if (awaited != 0 && waiter != 0)
      trace_.AddLink(trace_.track(*threads_.Exported(event)).layer(), awaited + 1, waiter);
  }

  TrackId TrackOf(const Json& event, bool is_async) {
    if (is_async) {
      const std::string_view category = event["cat"].Text();
      return threads_.OfProcess(event,
                                category.empty() ? "Async" : fmt::format("Async {}", category),
                                v1::TRACK_ROLE_USER);
    }
    const std::string_view scope = event["s"].Text();
    if (scope == "p" || scope == "g")
      return threads_.OfProcess(event, "Markers", v1::TRACK_ROLE_USER);
    return threads_.OfThread(event);
  }

  // An id holds across processes unless it is marked as local.
  static uint64_t AsyncScope(const Json& event) {
    const std::string local = event["id2"]["local"].Word();
    return absl::HashOf(event["cat"].Word(), event["scope"].Word(),
                        event["id"].Word() + event["id2"]["global"].Word(), local,
                        local.empty() ? "" : event["pid"].Word());
  }

  // Other writers' arguments may differ with every event, so only the category is kept of theirs.
  void ReadArguments(const Json& event, TrackId track, Span& span) {
    if (!threads_.Exported(event) || trace_.track(track).role() == v1::TRACK_ROLE_COUNTER) {
      span.detail = trace_.Name(event["cat"].Text());
      return;
    }
    const Json arguments = event["args"];
    span.detail = trace_.Name(arguments["detail"].Text());
    span.address = ParseAddress(arguments["address"].Text()).value_or(0);
    if (const std::optional<int64_t> bytes = ParseInt(arguments["bytes"].Word()); bytes >= 0) {
      span.amount = *bytes;
      span.flags |= kHasBytes;
    }
    if (const std::optional<int64_t> pulses = ParseInt(arguments["pulses"].Word());
        pulses > 1 && pulses <= event["dur"].Number()) {
      span.amount = *pulses;
      span.flags |= kPulses;
    }
    if (arguments["linked"].IsTrue()) span.start_event = EventOfSpan(arguments["id"]);
    if (span.start_event != 0) span.end_event = span.start_event + 1;
    if (arguments["unfinished"].IsTrue()) span.flags |= kUnfinished;
    if (arguments["loads_design"].IsTrue()) span.flags |= kLoadsDesign;
  }

  void ReadSamples(const Json& event) {
    std::optional<TrackId> exported = threads_.Exported(event);
    if (exported && trace_.track(*exported).role() != v1::TRACK_ROLE_COUNTER) exported.reset();
    for (const auto& [series, sample] : event["args"].Members()) {
      const std::optional<double> value = sample.Number();
      if (!value) {
        import_.diagnostics().Count(kUnknownEvent, events_.place(),
                                    "samples of '{}' are no numbers, and were passed over",
                                    Excerpt(series));
        continue;
      }
      const std::string_view name = series == "value" ? "" : series;
      const TrackId track =
          exported ? *exported
                   : threads_.OfProcess(event, CounterLabel(event, name), v1::TRACK_ROLE_COUNTER);
      if (const std::optional<int64_t> time = TimeOf(event, track)) {
        trace_.Add(track, Span::Sample(*time, trace_.Name(name), *value));
      }
    }
  }

  static std::string CounterLabel(const Json& event, std::string_view series) {
    std::string label = event["name"].Word();
    if (const std::string id = event["id"].Word(); !id.empty()) label += fmt::format("[{}]", id);
    return series.empty() ? label : fmt::format("{} {}", label, series);
  }

  double TicksPerUnit(TrackId track) {
    return UnitOf(import_.profile().clocks(trace_.track(track).clock())) == v1::TIME_UNIT_CYCLES
               ? 1
               : 1000;
  }

  // A double keeps only quarters of a date's microseconds, so their fraction is read from the text.
  double SinceOrigin(double time) const {
    static const RE2 kWritten(R"re("ts"\s*:\s*"?(\d+)(\.\d+)[^\deE])re");
    double whole = 0;
    double fraction = 0;
    const bool has_fraction =
        RE2::PartialMatch({text_.data(), text_.size()}, kWritten, &whole, &fraction) &&
        std::abs(whole + fraction - time) < 1;
    return has_fraction ? whole - *origin_ + fraction : time - *origin_;
  }

  std::optional<int64_t> TimeOf(const Json& event, TrackId track) {
    // Later times are dates, which in nanoseconds would not fit. A trace that begins before may run
    // on.
    constexpr double kDay = 86'400e6;
    const double latest_plain_time = std::exchange(has_times_, true) ? 100 * kDay : 30 * kDay;
    double time = event["ts"].Number().value_or(0);
    if (time > latest_plain_time && !origin_) {
      origin_ = std::floor(time / 1e6) * 1e6;
      import_.diagnostics().Count(kRebasedTimes, events_.place(),
                                  "times are counted from ts={:.0f}", *origin_);
    }
    if (origin_ && time > *origin_ / 2) time = SinceOrigin(time);
    time *= TicksPerUnit(track);
    if (std::abs(time) < static_cast<double>(kMaxTime)) return std::llround(time);
    Drop("lies months from the others");
    return std::nullopt;
  }

  void Drop(std::string_view cause) {
    dropped_any_ = true;
    import_.diagnostics().Count(kBadRow, events_.place(), "an event {} and was dropped: {}", cause,
                                Excerpt(text_));
  }

  Import& import_;
  TraceBuilder& trace_;
  int64_t file_;
  std::string_view path_;
  EventSplitter events_;
  simdjson::dom::parser parser_;
  Threads threads_;
  OpenSpans open_;
  // Of the present event.
  std::string_view text_;
  std::optional<double> origin_;
  std::string first_timed_event_;
  bool has_copy_ = false;
  bool has_times_ = false;
  bool dropped_any_ = false;
};

absl::Status ReadTraceJson(Import& import, std::span<const size_t> files) {
  return TraceJsonReader(import, files.front()).Read();
}

}  // namespace

const Format kTraceJson{.id = "chrome_trace",
                        .title = "Chrome trace",
                        .recognise = RecogniseTraceJson,
                        .read = ReadTraceJson,
                        .is_common_in_trees = true};

}  // namespace fabscope::chrome

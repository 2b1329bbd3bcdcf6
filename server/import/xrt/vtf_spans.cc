#include "server/import/xrt/vtf_spans.h"

#include <algorithm>

#include "base/status.h"
#include "base/vector_clones.h"
#include "server/import/past_limit.h"
#include "server/import/xrt/stamp.h"
#include "server/import/xrt/tracks.h"

namespace fabscope::xrt {
namespace {

constexpr int64_t kLowRowIds = 4096;

// An end this little before its start is rounding in the conversion of device cycles.
constexpr int64_t kRoundingNs = 1000;

std::string_view TakeField(std::string_view& fields) {
  size_t size = 0;
  while (size < fields.size() && fields[size] != ',') ++size;
  const std::string_view field = fields.substr(0, size);
  fields.remove_prefix(std::min(size + 1, fields.size()));
  return field;
}

bool HasKernelSpans(Import& import) {
  return std::ranges::any_of(import.profile().tracks(), [&](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_KERNEL_ENQUEUE && import.trace().HasSpans(track.id());
  });
}

}  // namespace

VtfSpans::VtfSpans(Import& import, size_t first_file)
    : import_(import),
      trace_(import.trace()),
      layer_(LayerOf(import.file(first_file).identity)),
      max_open_spans_(import.limits().open_spans) {
  if (layer_ == v1::LAYER_NATIVE) runtime_transfers_.emplace(import, import.file(first_file).path);
  if (layer_ == v1::LAYER_NATIVE && !HasKernelSpans(import)) {
    inference_.emplace(import, import.file(first_file).path);
  }
}

void VtfSpans::BeginFile(size_t file) {
  file_ = static_cast<int32_t>(file);
  first_line_of_events_ = 0;
  low_rows_.clear();
  high_rows_.clear();
}

void VtfSpans::DefineRow(int64_t id, TrackId track) {
  if (id < kLowRowIds) low_rows_.resize(std::max<size_t>(low_rows_.size(), id + 1));
  (id < kLowRowIds ? low_rows_[id] : high_rows_[id]) = {.track = track};
  tracks_.push_back(track);
}

absl::Status VtfSpans::DefineString(int64_t id, std::string_view text) {
  std::string& string = strings_[id];
  string_bytes_ += std::ssize(text) - std::ssize(string);
  string = text;
  if (id < std::ssize(low_strings_)) low_strings_[id] = {};
  const Limits& limits = import_.limits();
  if (std::ssize(strings_) <= limits.names && string_bytes_ <= limits.name_bytes) {
    return absl::OkStatus();
  }
  return PastLimit(std::ssize(strings_) > limits.names ? &Limits::names : &Limits::name_bytes,
                   "{}: a trace may have at most {} names, of {} in all", import_.file(file_).path,
                   limits.names, ByteSize(limits.name_bytes));
}

inline VtfSpans::RowState& VtfSpans::RowWithId(int64_t id) {
  if (id < std::ssize(low_rows_)) return low_rows_[id];
  const auto found = high_rows_.find(id);
  return found == high_rows_.end() ? undefined_row_ : found->second;
}

[[gnu::always_inline]] inline void VtfSpans::AddSpan(Span& span, TrackId track,
                                                     const SpanPairer::End& end) {
  if (track == kNoTrack) return;
  span.duration = end.time - span.start;
  if (span.start_event != 0) span.end_event = end.id;
  if (span.duration < 0 && !MendDuration(span, track, end)) return;
  if (runtime_transfers_) {
    runtime_transfers_->Add(track, span);
  } else {
    trace_.Add(track, span);
  }
  if (inference_) inference_->SeeCall(span);
}

[[gnu::always_inline]] inline void VtfSpans::Close(const VtfEvent& event, const RowState& row,
                                                   int64_t line) {
  const SpanPairer::End end{event.id, event.start_id, line, event.time, row.track, file_};
  if (SpanPairer::Start* start = pairer_.Close(end)) AddSpan(start->span, start->track, end);
}

[[gnu::always_inline]] inline SpanPairer::Start& VtfSpans::NewStart(const VtfEvent& event,
                                                                    const RowState& row,
                                                                    int64_t line) {
  SpanPairer::Start& start = pairer_.NewStart(event.id);
  start = {.id = event.id,
           .line = line,
           .row = row.track,
           .track = row.track,
           .file = file_,
           .span = {.start = event.time,
                    .start_event = row.linkable ? event.id : 0,
                    .name = row.default_name}};
  return start;
}

[[gnu::always_inline]] inline void VtfSpans::AwaitEnd(SpanPairer::Start& start) {
  if (runtime_transfers_ && start.row != kNoTrack &&
      trace_.track(start.row).role() == v1::TRACK_ROLE_HOST_API)
    runtime_transfers_->SeeStart(start.span);
  if (start.span.Is(kInstant)) {
    if (start.track != kNoTrack) trace_.Add(start.track, start.span);
    start.id = 0;
  } else if (const std::optional<SpanPairer::End> end = pairer_.EarlyEndOf(start)) {
    AddSpan(start.span, start.track, *end);
    start.id = 0;
  }
}

void VtfSpans::Add(const VtfEvent& event, int64_t line) {
  RowState& row = RowWithId(event.row);
  event.start_id == 0 ? Open(event, row, line) : Close(event, row, line);
}

[[gnu::always_inline]] inline bool VtfSpans::AddRow(const EventTable& events, size_t table_row,
                                                    int64_t line) {
  const EventTable::Form& form = events.FormOf(table_row);
  VtfEvent event;
  if (!form.is_plain || !events.Read(table_row, event)) return false;
  const RowState& row = RowWithId(event.row);
  if (event.start_id != 0) {
    Close(event, row, line);
    return true;
  }
  if (form.simple_type == nullptr || form.simple_type != row.type || row.track == kNoTrack)
    return false;
  UsedString function{.name = row.default_name};
  if (row.type->extras == Extras::kFunction) {
    const uint64_t id = events.function_id(table_row);
    if (id >= low_strings_.size() || low_strings_[id].name == kNoName) return false;
    function = low_strings_[id];
  }
  SpanPairer::Start& start = NewStart(event, row, line);
  start.span.name = function.name;
  start.span.flags = function.flags;
  AwaitEnd(start);
  return true;
}

void VtfSpans::AddRowsAhead(LineReader& lines) {
  const RowsAhead ahead = lines.rows_ahead();
  if (std::exchange(first_line_of_events_, ahead.first_line) != ahead.first_line)
    events_.emplace(*ahead.table, import_.limits().line_bytes);
  const EventTable& events = *events_;
  size_t row = ahead.first;
  while (row < ahead.end && CanGoOn() &&
         AddRow(events, row, ahead.first_line + static_cast<int64_t>(row)))
    ++row;
  lines.SkipTo(row);
}

FABSCOPE_VECTOR_CLONES bool VtfSpans::AddPlainEvents(LineReader& lines, std::string_view& line) {
  for (std::string_view next = line;;) {
    VtfEvent event;
    if (lines.unterminated() || !ParsePlainEvent(next, event)) {
      line = next;
      return true;
    }
    Add(event, lines.place().line);
    if (!lines.rows_ahead().empty()) AddRowsAhead(lines);
    if (!CanGoOn() || !lines.Next(next)) return false;
  }
}

void VtfSpans::LearnType(RowState& row, std::string_view type, int64_t line) {
  static constexpr EventType kUnknownType;
  row.type_text = type;
  row.type = FindEventType(Trim(type));
  std::string name(row.type != nullptr ? row.type->name : Trim(type));
  if (row.type == nullptr) {
    row.type = &kUnknownType;
    import_.diagnostics().Count(kUnknownEvent, PlaceOf(file_, line),
                                "events of the unknown type '{}' are named after it",
                                Excerpt(type));
  }
  if (row.track != kNoTrack) {
    v1::Track& track = trace_.track(row.track);
    if (track.role() == v1::TRACK_ROLE_UNSPECIFIED) {
      track.set_role(row.type->role);
      track.set_activity(row.type->activity);
    }
    if (track.layer() == v1::LAYER_UNSPECIFIED) track.set_layer(row.type->layer);
    if (row.type->role == v1::TRACK_ROLE_KERNEL_ENQUEUE)
      name = AssumedKernel(import_.environment());
    const bool runs_kernel =
        row.type->role == v1::TRACK_ROLE_KERNEL_ENQUEUE || row.type->extras == Extras::kExecution;
    if (runs_kernel && !track.kernel().empty()) name = track.kernel();
  }
  row.linkable = (row.type->role == v1::TRACK_ROLE_HOST_TRANSFER ||
                  row.type->role == v1::TRACK_ROLE_KERNEL_ENQUEUE) &&
                 (layer_ == v1::LAYER_OPENCL || layer_ == v1::LAYER_OPENCL_LOW_OVERHEAD);
  row.default_name = trace_.Name(name.starts_with("LOP_") ? name.substr(4) : name);
}

void VtfSpans::Open(const VtfEvent& event, RowState& row, int64_t line) {
  // Copied as a whole, it would wait for the two halves to be stored.
  std::string_view extras(event.rest.data(), event.rest.size());
  const size_t known = row.type_text.size();
  if (row.type != nullptr && extras.starts_with(row.type_text) &&
      (extras.size() == known || extras[known] == ',')) {
    extras.remove_prefix(std::min(known + 1, extras.size()));
  } else {
    LearnType(row, TakeField(extras), line);
  }

  SpanPairer::Start& start = NewStart(event, row, line);
  ReadExtras(extras, row, start);
  if (start.row == kNoTrack && row.type->extras == Extras::kEnqueue) {
    start.track = TrackForStray(*row.type, v1::LAYER_OPENCL, line);
  } else if (start.row == kNoTrack) {
    import_.diagnostics().Count(kBadRow, PlaceOf(file_, line), "STRUCTURE defines no row {}",
                                event.row);
  }
  AwaitEnd(start);
}

void VtfSpans::ReadExtras(std::string_view extras, const RowState& row, SpanPairer::Start& start) {
  Span& span = start.span;
  const auto next_name = [&] { return TakeString(extras, start.line).name; };
  switch (row.type->extras) {
    case Extras::kNone:
      break;
    case Extras::kFunction: {
      const UsedString function = TakeString(extras, start.line);
      span.name = function.name;
      span.flags = function.flags;
      break;
    }
    case Extras::kCopy:
      TakeField(extras);
      [[fallthrough]];
    case Extras::kTransfer: {
      const std::string_view size = Trim(TakeField(extras));
      if (const std::optional<int64_t> bytes = ParseInt(size); bytes >= 0) {
        span.amount = bytes.value_or(0);
        span.flags = kHasBytes;
      } else if (!size.empty()) {
        import_.diagnostics().Count(kBadRow, PlaceOf(file_, start.line),
                                    "the size '{}' is not a whole number", Excerpt(size));
      }
      // With both layers on, each one's transfers also land in the other's file.
      const std::string_view address = Trim(TakeField(extras));
      const v1::Layer owner = address.empty() ? v1::LAYER_HAL : v1::LAYER_OPENCL;
      span.address = ParseAddress(address).value_or(0);
      span.detail = next_name();
      if (owner != layer_ && (layer_ == v1::LAYER_HAL || layer_ == v1::LAYER_OPENCL)) {
        start.track = TrackForStray(*row.type, owner, start.line);
      }
      break;
    }
    case Extras::kEnqueue:
      if (const NameId kernel = next_name(); kernel != kNoName) span.name = kernel;
      span.detail = next_name();
      break;
    case Extras::kExecution:
      // The extras can name the wrong unit, so they count only where the row names none.
      if (row.track != kNoTrack && trace_.track(row.track).kernel().empty()) {
        if (const NameId kernel = next_name(); kernel != kNoName) span.name = kernel;
        const NameId unit = next_name();
        SetIfEmpty(*trace_.track(row.track).mutable_compute_unit(), import_.profile().names(unit));
      }
      break;
    case Extras::kMarker:
      span.flags = kInstant;
      [[fallthrough]];
    case Extras::kRange:
      span.name = next_name();
      span.detail = next_name();
      break;
  }
}

inline VtfSpans::UsedString VtfSpans::TakeString(std::string_view& fields, int64_t line) {
  size_t id = 0;
  size_t size = 0;
  for (; size < fields.size() && size < 9 && fields[size] >= '0' && fields[size] <= '9'; ++size) {
    id = id * 10 + (fields[size] - '0');
  }
  if (id >= low_strings_.size() || low_strings_[id].name == kNoName ||
      (size < fields.size() && fields[size] != ',')) {
    return LookUp(TakeField(fields), line);
  }
  fields.remove_prefix(std::min(size + 1, fields.size()));
  return low_strings_[id];
}

VtfSpans::UsedString VtfSpans::LookUp(std::string_view id, int64_t line) {
  if (id.empty()) return {};
  const int64_t number = ParseInt(id).value_or(-1);
  const auto found = strings_.find(number);
  if (found == strings_.end()) {
    if (number == 0) return {};
    constexpr std::string_view kUnknown = "(unknown name)";
    import_.diagnostics().Count(kUnknownName, PlaceOf(file_, line),
                                "MAPPING has no string '{}'; the event is called {}", Excerpt(id),
                                kUnknown);
    return {trace_.Name(kUnknown)};
  }
  // The table holds the strings of every file of the process, and most are never used here.
  const UsedString used{trace_.Name(found->second),
                        LoadsDesign(found->second) ? uint32_t{kLoadsDesign} : 0};
  if (number > 0 && number < import_.limits().names) {
    low_strings_.resize(std::max<size_t>(low_strings_.size(), number + 1));
    low_strings_[number] = used;
  }
  return used;
}

TrackId VtfSpans::TrackForStray(const EventType& type, v1::Layer owner, int64_t line) {
  const char* const owner_name = owner == v1::LAYER_HAL ? "HAL" : "OpenCL";
  const bool has_own_file =
      owner != layer_ && std::ranges::any_of(import_.set().files, [&](const InputFile& file) {
        return file.verdict == Verdict::kRead && LayerOf(file.identity) == owner;
      });
  import_.diagnostics().Count(
      kLeakedEvent, PlaceOf(file_, line), "events of the {} layer strayed into this file; they {}",
      owner_name, has_own_file ? "count once, from their own" : "have tracks of their own");
  if (has_own_file) return kNoTrack;
  v1::Track track;
  track.add_path(fmt::format("{} Host Trace", owner_name));
  track.add_path(std::string(type.name));
  track.set_role(type.role);
  track.set_activity(type.activity);
  track.set_layer(owner);
  return trace_.Track(std::move(track));
}

bool VtfSpans::MendDuration(Span& span, TrackId track, const SpanPairer::End& end) {
  if (span.duration < -kRoundingNs) {
    import_.diagnostics().Count(kEndBeforeStart, PlaceOf(end.file, end.line),
                                "event {} ends {} ns before it starts, and was dropped",
                                end.start_id, -span.duration);
    trace_.MarkLoss(track, "some spans end before they start");
    return false;
  }
  import_.diagnostics().Count(kClampedSpan, PlaceOf(end.file, end.line),
                              "event {} ends {} ns before it starts, and counts as taking no time",
                              end.start_id, -span.duration);
  span.duration = 0;
  return true;
}

void VtfSpans::MarkLoss(std::string_view reason) {
  for (const TrackId track : tracks_) trace_.MarkLoss(track, reason);
}

absl::Status VtfSpans::Finish() {
  for (const SpanPairer::Start& start : pairer_.UnpairedStarts()) {
    if (start.track != kNoTrack)
      import_.DropUnendedSpan(PlaceOf(start.file, start.line), start.track, start.span.name);
  }
  for (const SpanPairer::End& end : pairer_.UnpairedEnds()) {
    import_.diagnostics().Count(
        kEndWithoutStart, PlaceOf(end.file, end.line),
        "event {} ends but never began; a part of a split trace may be missing", end.start_id);
    if (end.row != kNoTrack) trace_.MarkLoss(end.row, "some spans have no start");
  }
  if (inference_) inference_->Finish();
  return runtime_transfers_ ? runtime_transfers_->Finish() : absl::OkStatus();
}

}  // namespace fabscope::xrt

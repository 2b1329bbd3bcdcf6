// Makes spans from the events of one VTF trace, which may come in several files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/import/import.h"
#include "server/import/spans/span_pairer.h"
#include "server/import/xrt/event_table.h"
#include "server/import/xrt/kernel_inference.h"
#include "server/import/xrt/runtime_transfers.h"
#include "server/import/xrt/vtf_event.h"

namespace fabscope::xrt {

class VtfSpans {
 public:
  // `first_file` gives the trace's layer.
  VtfSpans(Import& import, size_t first_file);

  // Row ids start afresh in each file; string and event ids run on.
  void BeginFile(size_t file);
  void DefineRow(int64_t id, TrackId track);
  absl::Status DefineString(int64_t id, std::string_view text);

  void Add(const VtfEvent& event, int64_t line);

  // Adds `line` and those after it for as long as they are events just as the runtime writes them.
  // True if `line` is then one that is not; false at the end of the file, or unless CanGoOn().
  bool AddPlainEvents(LineReader& lines, std::string_view& line);

  // False once the trace has failed, or too many spans are open.
  bool CanGoOn() const { return trace_.status().ok() && !pairer_.HoldsMoreThan(max_open_spans_); }

  // Says that any track of this trace may lack spans.
  void MarkLoss(std::string_view reason);

  // Counts the events that found no partner.
  absl::Status Finish();

 private:
  static constexpr TrackId kNoTrack = -1;

  // A row has one type of event as a rule, so the last one is kept at hand.
  struct RowState {
    TrackId track = kNoTrack;
    std::string type_text;
    const EventType* type = nullptr;
    NameId default_name = kNoName;
    // Only OpenCL's commands can wait for one another.
    bool linkable = false;
  };

  // A string of the mapping, once an event has used it.
  struct UsedString {
    NameId name = kNoName;
    uint32_t flags = 0;
  };

  RowState& RowWithId(int64_t id);
  void LearnType(RowState& row, std::string_view type, int64_t line);
  // Adds the events ahead for as long as their numbers say all.
  void AddRowsAhead(LineReader& lines);
  bool AddRow(const EventTable& events, size_t table_row, int64_t line);
  void Close(const VtfEvent& event, const RowState& row, int64_t line);
  void Open(const VtfEvent& event, RowState& row, int64_t line);
  // The two halves of opening a span, between which its extras are read.
  SpanPairer::Start& NewStart(const VtfEvent& event, const RowState& row, int64_t line);
  void AwaitEnd(SpanPairer::Start& start);
  void ReadExtras(std::string_view extras, const RowState& row, SpanPairer::Start& start);
  UsedString TakeString(std::string_view& fields, int64_t line);
  UsedString LookUp(std::string_view id, int64_t line);
  TrackId TrackForStray(const EventType& type, v1::Layer owner, int64_t line);
  // Completes `span`, which has all but its end.
  void AddSpan(Span& span, TrackId track, const SpanPairer::End& end);
  // For a span whose duration is negative. False if it is dropped.
  bool MendDuration(Span& span, TrackId track, const SpanPairer::End& end);
  Place PlaceOf(size_t file, int64_t line) const { return {import_.file(file).path, line}; }

  Import& import_;
  TraceBuilder& trace_;
  v1::Layer layer_;
  int64_t max_open_spans_;
  int32_t file_ = 0;
  // Ids are small as a rule, and then they index a vector.
  std::vector<RowState> low_rows_;
  absl::flat_hash_map<int64_t, RowState> high_rows_;
  RowState undefined_row_;
  std::vector<TrackId> tracks_;
  absl::flat_hash_map<int64_t, std::string> strings_;
  // Those of the strings with low ids that were used already.
  std::vector<UsedString> low_strings_;
  int64_t string_bytes_ = 0;
  // Of the stretch of the file that begins in this line; 0 if of none.
  int64_t first_line_of_events_ = 0;
  std::optional<EventTable> events_;
  SpanPairer pairer_;
  std::optional<KernelInference> inference_;
  std::optional<RuntimeTransfers> runtime_transfers_;
};

}  // namespace fabscope::xrt

// Cuts Chrome trace JSON of any size into its events, without parsing them.
//
//   EventSplitter events(std::move(stream), path, limits);
//   for (std::string_view event; events.Next(event);) Parse(event);
//   RETURN_IF_ERROR(events.status());
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "server/model/diagnostics.h"
#include "server/model/files.h"
#include "server/model/limits.h"

namespace fabscope {

// The events are the objects of the outermost array, or of the member `traceEvents`.
class EventSplitter {
 public:
  // `path` must outlive the splitter.
  EventSplitter(std::unique_ptr<ByteStream> stream, std::string_view path, const Limits& limits)
      : stream_(std::move(stream)), path_(path), max_event_bytes_(limits.line_bytes) {}

  // False at the end or after an error. `event` is valid until the next call. It may be no valid
  // JSON: an event also ends at a line break inside a string, so that damage stays in its line.
  bool Next(std::string_view& event);

  // Where the last event began.
  Place place() const { return {path_, event_line_}; }
  const absl::Status& status() const { return status_; }

  // After the last event: how the file ended.
  bool found_events() const { return state_ != State::kAtStart && state_ != State::kSeekingList; }
  bool ended_inside_event() const { return state_ == State::kInEvent; }
  bool ended_inside_list() const { return state_ == State::kBetweenEvents && !has_closed_list_; }
  // Chrome's format lets only a bare array go without its closing bracket.
  bool is_bare_array() const { return is_bare_array_; }
  // Another list follows the first. After a bare array its events are given too, and else not.
  bool found_second_list() const { return found_second_list_; }
  bool left_out_second_list() const { return found_second_list_ && state_ == State::kDone; }

 private:
  enum class State : uint8_t { kAtStart, kSeekingList, kBetweenEvents, kInEvent, kDone };

  bool Refill();
  void SeekList(char c);
  void AwaitEvent();
  bool ReadEvent();
  // Follows quotes and escapes, and says whether `c` lies outside any string.
  bool IsStructure(char c);

  std::unique_ptr<ByteStream> stream_;
  std::string_view path_;
  int64_t max_event_bytes_;
  std::string_view rest_;
  State state_ = State::kAtStart;
  bool in_string_ = false;
  bool escaped_ = false;
  // Whether a `]` between events ends them. In a bare array, or after damage, only the file's end
  // does.
  bool stops_at_bracket_ = false;
  bool is_bare_array_ = false;
  bool has_closed_list_ = false;
  bool found_second_list_ = false;
  int64_t depth_ = 0;
  // The start of the last string in the outermost object.
  std::string key_;
  std::string event_;
  int64_t line_ = 1;
  int64_t event_line_ = 1;
  absl::Status status_;
};

}  // namespace fabscope

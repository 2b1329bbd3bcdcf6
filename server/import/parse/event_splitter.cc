#include "server/import/parse/event_splitter.h"

#include <utility>

#include "base/text.h"
#include "server/import/past_limit.h"

namespace fabscope {
namespace {

constexpr std::string_view kListKey = R"("traceEvents")";

}  // namespace

bool EventSplitter::Next(std::string_view& event) {
  while (!rest_.empty() || Refill()) {
    if (state_ == State::kInEvent) {
      const bool whole = ReadEvent();
      if (std::ssize(event_) > max_event_bytes_) {
        status_ = PastLimit(&Limits::line_bytes, "{}:{}: the event is larger than the limit of {}",
                            path_, event_line_, ByteSize(max_event_bytes_));
        return false;
      }
      event = event_;
      if (whole) return true;
    } else if (state_ == State::kBetweenEvents) {
      AwaitEvent();
    } else if (state_ == State::kDone) {
      // The end of the last stretch comes first, since the key may lie across two.
      key_.append(std::exchange(rest_, {}));
      if (Contains(key_, kListKey)) found_second_list_ = true;
      key_.erase(0, key_.size() - std::min(key_.size(), kListKey.size()));
    } else {
      SeekList(rest_.front());
      rest_.remove_prefix(1);
    }
  }
  return false;
}

bool EventSplitter::Refill() {
  const absl::StatusOr<std::string_view> stretch = stream_->Next();
  status_ = stretch.status();
  rest_ = stretch.value_or("");
  return !rest_.empty();
}

inline bool EventSplitter::IsStructure(char c) {
  line_ += static_cast<int64_t>(c == '\n');
  if (!in_string_) return !(in_string_ = c == '"');
  if (!std::exchange(escaped_, c == '\\' && !escaped_) && c == '"') in_string_ = false;
  return false;
}

void EventSplitter::SeekList(char c) {
  const bool was_in_string = in_string_;
  if (!IsStructure(c)) {
    if (!was_in_string) key_.clear();
    if (key_.size() <= kListKey.size()) key_ += c;
  } else if (c == '[' && (state_ == State::kAtStart || (depth_ == 1 && key_ == kListKey))) {
    is_bare_array_ = state_ == State::kAtStart;
    stops_at_bracket_ = !is_bare_array_;
    state_ = State::kBetweenEvents;
  } else if (c == '{' || c == '[') {
    state_ = State::kSeekingList;
    ++depth_;
  } else if (c == '}' || c == ']') {
    --depth_;
  }
}

void EventSplitter::AwaitEvent() {
  for (; !rest_.empty() && rest_.front() != '{'; rest_.remove_prefix(1)) {
    line_ += static_cast<int64_t>(rest_.front() == '\n');
    if (rest_.front() == ']' && stops_at_bracket_) {
      state_ = State::kDone;
      key_.clear();
      return;
    }
    if (rest_.front() == ']') has_closed_list_ = true;
    if (rest_.front() == '[' && has_closed_list_) found_second_list_ = true;
  }
  if (rest_.empty()) return;
  state_ = State::kInEvent;
  has_closed_list_ = false;
  event_line_ = line_;
  event_.clear();
  depth_ = 0;
}

bool EventSplitter::ReadEvent() {
  size_t size = 0;
  bool whole = false;
  while (!whole && size < rest_.size()) {
    const char c = rest_[size++];
    if (IsStructure(c)) {
      depth_ += static_cast<int64_t>(c == '{') - static_cast<int64_t>(c == '}');
      whole = depth_ == 0;
    } else if (c == '\n') {
      in_string_ = escaped_ = stops_at_bracket_ = false;
      whole = true;
    }
  }
  event_.append(rest_.substr(0, size));
  rest_.remove_prefix(size);
  if (whole) state_ = State::kBetweenEvents;
  return whole;
}

}  // namespace fabscope

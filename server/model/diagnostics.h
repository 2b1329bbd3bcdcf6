#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "fabscope/v1/diagnostic.pb.h"

namespace fabscope {

struct DiagnosticKind {
  std::string_view code;
  v1::Severity severity;
};

// Where something was found. Line 0 means the file as a whole, and no file the run as a whole.
struct Place {
  std::string_view file;
  int64_t line = 0;
};

// Counts what an import ignored, dropped or repaired, per kind and file, keeping the first message.
class Diagnostics {
 public:
  // `list` must outlive this, and change only through it.
  explicit Diagnostics(google::protobuf::RepeatedPtrField<v1::Diagnostic>& list) : list_(list) {}

  template <typename... Args>
  void Count(const DiagnosticKind& kind, const Place& place, fmt::format_string<Args...> format,
             Args&&... args) {
    v1::Diagnostic& entry = Entry(kind, place);
    if (entry.count() == 0) entry.set_message(fmt::format(format, std::forward<Args>(args)...));
    entry.set_count(entry.count() + 1);
  }

  // Puts the gravest first.
  void Sort();

 private:
  v1::Diagnostic& Entry(const DiagnosticKind& kind, const Place& place);

  google::protobuf::RepeatedPtrField<v1::Diagnostic>& list_;
  // By code and file. The views point into the entries, which never move.
  std::map<std::pair<std::string_view, std::string_view>, v1::Diagnostic*> entries_;
};

}  // namespace fabscope

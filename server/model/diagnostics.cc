#include "server/model/diagnostics.h"

#include <algorithm>

namespace fabscope {

v1::Diagnostic& Diagnostics::Entry(const DiagnosticKind& kind, const Place& place) {
  if (const auto found = entries_.find({kind.code, place.file}); found != entries_.end()) {
    return *found->second;
  }
  v1::Diagnostic& entry = *list_.Add();
  entry.set_code(std::string(kind.code));
  entry.set_severity(kind.severity);
  entry.set_file(std::string(place.file));
  if (place.line > 0) entry.set_line(place.line);
  entries_[{entry.code(), entry.file()}] = &entry;
  return entry;
}

void Diagnostics::Sort() {
  std::stable_sort(list_.pointer_begin(), list_.pointer_end(),
                   [](const v1::Diagnostic* a, const v1::Diagnostic* b) {
                     return a->severity() > b->severity();
                   });
}

}  // namespace fabscope

// A file format for exports. To add one, implement this and name it in export.cc.
#pragma once

#include <memory>
#include <string>

#include "server/analysis/timeline/dependencies.h"

namespace fabscope {

class SpanWriter {
 public:
  virtual ~SpanWriter() = default;

  virtual std::string_view file_ending() const = 0;
  // What a reader of the file must know about the times of this clock; empty if nothing.
  virtual std::string NoteOn(const v1::Clock& clock) const = 0;

  // Each appends to `out`. Spans come in the order of their starts, with corrected times.
  virtual void Begin(std::string& out) = 0;
  virtual void Add(TrackId track, SpanId id, const Span& span, std::string& out) = 0;
  virtual void End(std::string& out) = 0;
};

// The profile must outlive the writer. `dependencies` are those among the spans that it will get.
std::unique_ptr<SpanWriter> NewChromeWriter(const Profile& profile,
                                            std::vector<Dependency> dependencies);
std::unique_ptr<SpanWriter> NewCsvWriter(const Profile& profile,
                                         std::vector<Dependency> dependencies);

}  // namespace fabscope

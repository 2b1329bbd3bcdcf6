// The two ends of a stored trace: importers write to a SpanSink, analyses read from a TraceReader.
#pragma once

#include <absl/status/statusor.h>

#include "fabscope/stored/v1/profile.pb.h"
#include "server/model/span.h"

namespace fabscope {

using Profile = stored::v1::Profile;

class SpanSink {
 public:
  virtual ~SpanSink() = default;

  // Takes sorted spans of one track. Chunks come in the order of their numbers, from 0.
  virtual absl::Status WriteChunk(int32_t number, const SpanColumns& spans) = 0;
};

// Safe to use from several threads.
class TraceReader {
 public:
  virtual ~TraceReader() = default;

  virtual const Profile& profile() const = 0;

  // Times are as written; SpanCursor corrects them. Fails with CANCELLED once nobody
  // waits for the answer, which is how analyses stop.
  virtual absl::StatusOr<SpanColumns> ReadChunk(int32_t number) const = 0;
};

}  // namespace fabscope

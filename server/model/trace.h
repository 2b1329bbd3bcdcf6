// The two ends of a stored trace: importers write to a SpanSink, analyses read from a TraceReader.
#pragma once

#include <absl/status/statusor.h>

#include "fabscope/stored/v1/profile.pb.h"
#include "server/model/span.h"

namespace fabscope {

using Profile = stored::v1::Profile;

// Each kind of chunk has numbers of its own, from 0. The values are stored.
enum class ChunkKind : uint8_t {
  // Sorted spans of one track.
  kSpans = 0,
  // Dependencies: the span with each `start_event` waited for the one with that `end_event`.
  kLinks = 1,
  // A tile of the zoom pyramid.
  kTile = 2,
  // A part of a tile's index of names.
  kNameIndex = 3,
};

class SpanSink {
 public:
  virtual ~SpanSink() = default;

  // Chunks of one kind come in the order of their numbers.
  virtual absl::Status WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) = 0;
};

// Safe to use from several threads.
class TraceReader {
 public:
  virtual ~TraceReader() = default;

  virtual const Profile& profile() const = 0;

  // Times are as written; SpanCursor corrects them. Fails with CANCELLED once nobody
  // waits for the answer, which is how analyses stop.
  virtual absl::StatusOr<SpanColumns> ReadChunk(ChunkKind kind, int32_t number) const = 0;
};

}  // namespace fabscope

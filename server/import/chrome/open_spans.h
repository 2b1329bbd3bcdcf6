// Pairs the begin and end events of a Chrome trace.
#pragma once

#include <cstdint>
#include <vector>

#include "server/import/import.h"

namespace fabscope::chrome {

// Spans nest within a scope: a thread, or the id of an async operation.
class OpenSpans {
 public:
  // A begin or an end. The span has the time as its start, and no name if the event has none.
  struct Edge {
    int64_t line = 0;
    TrackId track = 0;
    Span span;
  };

  // `path` must outlive this.
  OpenSpans(Import& import, std::string_view path) : import_(import), path_(path) {}

  void Begin(uint64_t scope, const Edge& begin);
  // Ends the innermost span of the edge's name, or failing that the innermost. Each thread's events
  // are written together, so an end on another thread may come first, and then it waits.
  void End(uint64_t scope, const Edge& end);

  // How many edges wait.
  int64_t backlog() const { return backlog_; }

  // Counts the edges that found no partner.
  void Finish();

 private:
  using Waiting = absl::flat_hash_map<uint64_t, std::vector<Edge>>;

  void AddSpan(const Edge& begin, const Edge& end);
  static std::vector<Edge> InFileOrder(const Waiting& waiting);

  Import& import_;
  std::string_view path_;
  Waiting begins_;
  Waiting early_ends_;
  int64_t backlog_ = 0;
};

}  // namespace fabscope::chrome

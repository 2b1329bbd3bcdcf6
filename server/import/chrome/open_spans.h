// Pairs the begin and end events of a Chrome trace.
#pragma once

#include <cstdint>
#include <vector>

#include "server/import/import.h"

namespace fabscope::chrome {

// Spans nest within a scope: a thread, or the id of an async operation. Files need not be in the
// order of time, so edges are gathered and sorted, half a million at a time, before they are
// paired.
class OpenSpans {
 public:
  struct Edge {
    int64_t time = 0;
    int64_t line = 0;
    // A thread's is its track.
    uint64_t scope = 0;
    TrackId track = 0;
    // An end may have none.
    NameId name = kNoName;
    NameId detail = kNoName;
    bool is_end = false;
  };

  // `path` must outlive this.
  OpenSpans(Import& import, std::string_view path) : import_(import), path_(path) {}

  // Both fail if too many edges wait for a partner.
  absl::Status Add(const Edge& edge);
  // Counts the edges that found none.
  absl::Status Finish();

 private:
  using Waiting = absl::flat_hash_map<uint64_t, std::vector<Edge>>;

  absl::Status PairEarliest(size_t count);
  void CheckOrder(const Edge& edge);
  void Begin(const Edge& begin);
  void End(const Edge& end);
  void AddSpan(const Edge& begin, const Edge& end);
  static std::vector<Edge> InFileOrder(const Waiting& waiting);

  Import& import_;
  std::string_view path_;
  std::vector<Edge> unsorted_;
  // By track.
  std::vector<int64_t> latest_times_;
  Waiting begins_;
  Waiting early_ends_;
  int64_t backlog_ = 0;
};

}  // namespace fabscope::chrome

// The critical path of a replay: from its last command back, always to what was waited for last.
#pragma once

#include <functional>
#include <map>

#include "fabscope/v1/path.pb.h"
#include "server/analysis/path/replay.h"

namespace fabscope::path {

// Each bound that is missing is the active window's.
struct Bounds {
  std::optional<int64_t> start;
  std::optional<int64_t> end;
};

struct Step {
  int64_t length() const { return end - start; }

  int64_t start = 0;
  int64_t end = 0;
  v1::PathPartKind kind = v1::PATH_PART_KIND_UNSPECIFIED;
  // A resource, or for a host call its name. kNone if it has none.
  Index subject = kNone;
  TrackId track = 0;
};

struct Part {
  v1::PathPartKind kind = v1::PATH_PART_KIND_UNSPECIFIED;
  std::string subject;
  int64_t ns = 0;
};

struct Chain {
  // `visit` gets each step, the latest first. Without bounds, the loading of designs is left out.
  Chain(const Profile& profile, const Program& program, const Replay& replay, Bounds bounds = {},
        const std::function<void(const Step&)>& visit = nullptr);

  int64_t TimeOf(v1::PathPartKind kind) const;
  // Of a kernel's or a direction's resource.
  int64_t TimeOf(v1::PathPartKind kind, std::string_view subject) const;
  // Null if the path has none of this kind.
  const Part* Longest(v1::PathPartKind kind) const;

  int64_t start = 0;
  int64_t end = 0;
  // Of all parts.
  int64_t length = 0;
  // The longest first.
  std::vector<Part> parts;
};

std::string SubjectOf(const Profile& profile, const Program& program, v1::PathPartKind kind,
                      Index subject);

}  // namespace fabscope::path

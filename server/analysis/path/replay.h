// Runs a program again with other durations, units or order. Without a change it gives the measured
// times, since each event keeps its measured lag behind the last thing that it waited for.
#pragma once

#include "server/analysis/path/program.h"

namespace fabscope::path {

struct Change {
  // Changes nothing.
  explicit Change(const Program& program);

  friend auto operator<=>(const Change&, const Change&) = default;

  // By resource: what its durations are multiplied by, and how many servers it has.
  std::vector<double> scales;
  std::vector<int> servers;
  // The host waits for nothing, and commands only for their data.
  bool overlap = false;
  // These two give what no mending of the host or of the kernels' launches could beat.
  bool without_host = false;
  bool without_launches = false;
};

struct ReplayedCommand {
  enum Cause : uint8_t { kNothing, kCall, kNeed, kServer };

  int64_t begin = 0;
  int64_t end = 0;
  int64_t finish = 0;
  // The last thing that it waited for, and for a need or a server, the command.
  Index after = kNone;
  Cause cause = kNothing;
};

struct ReplayedCall {
  int64_t start = 0;
  int64_t end = 0;
  // The commands that held up its start and its end, if any did.
  Index starts_after = kNone;
  Index ends_after = kNone;
};

struct Replay {
  Replay(const Program& program, const Change& change);

  std::vector<ReplayedCommand> commands;
  std::vector<ReplayedCall> calls;
  // The active window lasts from here to the end of `last_command`.
  int64_t start = INT64_MAX;
  Index last_command = 0;
  bool has_launches = true;
};

}  // namespace fabscope::path

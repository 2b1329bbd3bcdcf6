// The steps of ReadProgram, in their order. Each is in the file of its name.
#pragma once

#include "server/analysis/path/program.h"

namespace fabscope::path {

// The tracks on the host's axis, from one layer of the host's software.
struct ProgramTracks {
  explicit ProgramTracks(const Profile& profile);

  std::vector<TrackId> calls;
  std::vector<TrackId> transfers;
  std::vector<TrackId> enqueues;
  std::vector<TrackId> executions;
};

// host_calls.cc
absl::Status ReadHostCalls(const TraceReader& reader, const ProgramTracks& tracks,
                           Program& program);

// commands.cc: a command for each span of the tracks, by start, whose `resource` is its name.
absl::StatusOr<std::vector<Command>> ReadCommands(const TraceReader& reader,
                                                  const std::vector<TrackId>& tracks);

// Also in commands.cc: gives each transfer the resource of its direction.
void AddTransfers(const Profile& profile, std::vector<Command> transfers, Program& program);

// kernel_runs.cc: finds the own time of each run, without its wait for a unit.
void AddKernelRuns(const Profile& profile, const Tables& traced,
                   const std::vector<Command>& enqueues, const std::vector<Command>& executions,
                   Program& program);

// declared_needs.cc: by command, the earlier ones that the trace says it waited for.
absl::StatusOr<Lists<Index>> ReadDeclaredNeeds(const TraceReader& reader, const Program& program);

// issuers.cc: sets the call of each command.
void FindIssuers(const Lists<Index>& declared, Program& program);

// needs.cc. `finishes` has the commands by their finish, here and below.
void FindNeeds(const Lists<Index>& declared, SortedIndex& finishes, Program& program);

// waits.cc
void FindAwaited(SortedIndex& finishes, Program& program);

}  // namespace fabscope::path

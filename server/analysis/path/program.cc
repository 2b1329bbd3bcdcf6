#include "server/analysis/path/program.h"

#include "base/parallel.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/path/reading.h"
#include "server/analysis/trace/layers.h"
#include "server/model/clock.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::path {
namespace {

std::vector<bool> TracksOnHostAxis(const Profile& profile) {
  std::vector<bool> on_axis;
  for (const v1::Track& track : profile.tracks())
    on_axis.push_back(IsOnHostAxis(profile.clocks(track.clock())));
  return on_axis;
}

void FindWhenServersWereFree(Program& program) {
  std::vector<Servers> servers;
  servers.reserve(program.resources.size());
  for (const Resource& resource : program.resources) servers.emplace_back(resource.servers);
  for (Command& command : program.commands) {
    command.server_free = servers[command.resource].first_free().free_at;
    if (command.server_free <= command.begin) servers[command.resource].Occupy(command.end);
  }
}

// A lag shows only where its cause was the last that a command waited for.
void FindTypicalLags(Program& program) {
  struct Lags {
    Typical after_call;
    Typical after_need;
    Typical after_server;
  };
  std::vector<Lags> lags(program.resources.size());
  for (Index i = 0; i < std::ssize(program.commands); ++i) {
    const Command& command = program.commands[i];
    const int64_t given = command.call == kNone ? kNever : program.calls[command.call].start;
    int64_t supplied = kNever;
    for (const Need& need : program.needs[i]) {
      if (need.HoldsIf(false)) supplied = std::max(supplied, program.commands[need.command].finish);
    }
    const int64_t ready = std::max({given, supplied, command.server_free});
    if (ready > command.begin || command.begin - ready > kLongestLagNs) continue;
    Lags& own = lags[command.resource];
    Typical& not_server = ready == given ? own.after_call : own.after_need;
    (ready == command.server_free ? own.after_server : not_server).Add(command.begin - ready);
  }
  for (size_t i = 0; i < lags.size(); ++i) {
    Resource& resource = program.resources[i];
    resource.lag_after_call = lags[i].after_call.Or(lags[i].after_need.Or(0));
    resource.lag_after_need = lags[i].after_need.Or(resource.lag_after_call);
    resource.lag_after_server = lags[i].after_server.Or(0);
  }
}

bool OverlapsKernels(const Program& program) {
  const Command* latest = nullptr;
  for (const Command& command : program.commands) {
    if (!program.resources[command.resource].is_kernel()) continue;
    if (latest != nullptr && latest->end > command.begin && latest->resource != command.resource)
      return true;
    if (latest == nullptr || command.end > latest->end) latest = &command;
  }
  return false;
}

SortedIndex FinishesOf(const Program& program) {
  std::vector<SortedIndex::Entry> entries;
  entries.reserve(program.commands.size());
  for (Index i = 0; i < std::ssize(program.commands); ++i)
    entries.push_back({program.commands[i].finish, i});
  return SortedIndex(std::move(entries));
}

absl::Status ReadSpans(const TraceReader& reader, const Tables& traced, const ProgramTracks& tracks,
                       Program& program) {
  const std::array sources = {&tracks.transfers, &tracks.enqueues, &tracks.executions};
  std::array<std::vector<Command>, sources.size()> read;
  RETURN_IF_ERROR(ForEachInParallel(1 + sources.size(), [&](size_t job) -> absl::Status {
    if (job == 0) return ReadHostCalls(reader, tracks, program);
    ASSIGN_OR_RETURN(read[job - 1], ReadCommands(reader, *sources[job - 1]));
    return absl::OkStatus();
  }));
  AddTransfers(reader.profile(), std::move(read[0]), program);
  AddKernelRuns(reader.profile(), traced, read[1], read[2], program);
  return absl::OkStatus();
}

}  // namespace

ProgramTracks::ProgramTracks(const Profile& profile) {
  const std::vector<bool> on_axis = TracksOnHostAxis(profile);
  transfers = TopLayerTracks(profile, v1::TRACK_ROLE_HOST_TRANSFER, on_axis);
  enqueues = TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE, on_axis);
  executions = TopLayerTracks(profile, v1::TRACK_ROLE_CU_EXECUTION, on_axis);
  calls = TopLayerTracks(profile, v1::TRACK_ROLE_HOST_API, on_axis);
}

bool HasCommands(const Profile& profile) {
  const ProgramTracks tracks(profile);
  return !tracks.transfers.empty() || !tracks.enqueues.empty() || !tracks.executions.empty();
}

absl::StatusOr<Program> ReadProgram(const TraceReader& reader, const Tables& traced,
                                    const Limits& limits) {
  const Profile& profile = reader.profile();
  const ProgramTracks tracks(profile);
  Program program;
  int64_t spans = CountSpans(profile, tracks.executions);
  for (const std::vector<TrackId>* group : {&tracks.calls, &tracks.transfers, &tracks.enqueues}) {
    spans += CountSpans(profile, *group);
    for (const TrackId track : *group)
      program.has_lost_spans = program.has_lost_spans || !profile.tracks(track).loss().empty();
  }
  if (spans > limits.path_spans) {
    return Fail(
        v1::ERROR_REASON_LIMIT_EXCEEDED,
        "a critical path is found in up to {} spans of calls, transfers and kernels, and the run "
        "has {}; raise the server's limit path_spans",
        Grouped(limits.path_spans), Grouped(spans));
  }
  const v1::Target target = profile.environment().target();
  program.is_emulated =
      target == v1::TARGET_HARDWARE_EMULATION || target == v1::TARGET_SOFTWARE_EMULATION;
  program.hangs = FindDiagnostic(profile, kHang) != nullptr;

  RETURN_IF_ERROR(ReadSpans(reader, traced, tracks, program));
  FindWhenServersWereFree(program);
  ASSIGN_OR_RETURN(const Lists<Index> declared, ReadDeclaredNeeds(reader, program));
  program.declares_needs = !declared.empty();
  program.overlaps_kernels = OverlapsKernels(program);
  FindIssuers(declared, program);
  SortedIndex finishes = FinishesOf(program);
  FindNeeds(declared, finishes, program);
  FindAwaited(finishes, program);
  FindTypicalLags(program);
  return program;
}

}  // namespace fabscope::path

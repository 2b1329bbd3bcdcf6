// The first step of every question about a run.
#pragma once

#include <memory>
#include <string>

#include "base/status.h"
#include "present/table.h"
#include "server/model/trace.h"
#include "server/service/call.h"
#include "server/store/runs.h"
#include "server/store/stored_trace.h"

namespace fabscope {

struct OpenedRun {
  int64_t import() const { return stored.run.import_id(); }
  const std::string& name() const { return stored.run.name(); }

  const Profile& profile() const { return *shared_profile; }

  // Both this and the call must outlive the trace.
  StoredTrace Trace(const Call& call) const {
    return {call.database(),
            import(),
            profile(),
            call.cancellation,
            {.cache = &call.backend.cache, .cache_key = cache_key}};
  }

  // One of the messages of its import, from the server's cache if that has it.
  template <typename Part>
  absl::StatusOr<std::shared_ptr<const Part>> ReadShared(const Call& call) const {
    if (auto known = call.backend.cache.Find<Part>(cache_key)) return known;
    // On the heap, its many small blocks would stay scattered among those of later answers.
    const auto arena = std::make_shared<google::protobuf::Arena>();
    std::shared_ptr<Part> part(arena, google::protobuf::Arena::CreateMessage<Part>(arena.get()));
    RETURN_IF_ERROR(Blame(ReadPart(call.database(), import(), *part)));
    call.backend.cache.Put(cache_key, part, part->SpaceUsedLong());
    return part;
  }

  // The tables that were computed from the whole trace at import.
  absl::StatusOr<Tables> TracedTables(const Call& call) const;

  // If the window is on the host's axis, puts there the clocks of cycles that can be placed on it.
  void PlaceOnHostAxisIfAsked(const Call& call, const v1::Window& window);

  // Names the run in an error about its stored data.
  absl::Status Blame(const absl::Status& status) const;
  template <typename Answer>
  absl::StatusOr<Answer> Blame(absl::StatusOr<Answer> answer) const {
    if (answer.ok()) return answer;
    return Blame(answer.status());
  }

  StoredRun stored;
  // Stands for all that was imported, which never changes.
  std::string cache_key;
  std::shared_ptr<const Profile> shared_profile;
};

// Both take `projects/P/runs/R`.
absl::StatusOr<StoredRun> LookUpRun(const Call& call, const std::string& name);
absl::StatusOr<OpenedRun> OpenRun(const Call& call, const std::string& name);

// For a question that needs the run's files or spans.
absl::Status CheckNotPruned(const v1::Run& run);

// Also says whether it is outdated.
v1::Run WithLink(const Call& call, v1::Run run);
v1::Run WithDetails(v1::Run run, const Profile& profile);

}  // namespace fabscope

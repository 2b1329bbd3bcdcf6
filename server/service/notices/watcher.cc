#include "server/service/notices/watcher.h"

#include <ctime>

#include "base/status.h"
#include "server/service/log.h"
#include "server/service/notices/forms.h"
#include "server/service/notices/look.h"
#include "server/service/upkeep.h"

namespace fabscope {
namespace {

constexpr int64_t kSecondsAfterFailure = 30;

absl::Status LookAndQueue(const Call& call, Watch watch) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, "projects/" + watch.project));
  ASSIGN_OR_RETURN(const std::vector<StoredWebhook> found,
                   SelectWebhooks(call.database(), project.id, watch.webhook));
  if (found.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(News news, LookForNews(call, project, found.front().webhook, watch));
  watch.state = std::move(news.state);
  std::vector<Outgoing> outgoing;
  outgoing.reserve(news.notices.size());
  for (const v1::Notice& notice : news.notices)
    outgoing.push_back(InForm(notice, found.front().webhook.form()));
  return CommitWatch(call.database(), watch, news.due_seconds, outgoing);
}

// False if no test needed a look.
absl::StatusOr<bool> LookAtDueTests(const Call& call) {
  ASSIGN_OR_RETURN(const std::vector<Watch> watches, SelectDueWatches(call.database()));
  for (const Watch& watch : watches) {
    const absl::Status status = LookAndQueue(call, watch);
    if (status.ok()) continue;
    RETURN_IF_ERROR(call.cancellation.Check());
    // It waits, as it was, so that the other tests get their look.
    LogWarning("watch_failed",
               {{"project", watch.project}, {"test", watch.test}, {"message", MessageOf(status)}});
    RETURN_IF_ERROR(
        CommitWatch(call.database(), watch, std::time(nullptr) + kSecondsAfterFailure, {}));
  }
  return !watches.empty();
}

}  // namespace

void WatchUntilStopped(Backend& backend, const std::stop_token& stop) {
  const Call call{.backend = backend,
                  .cancellation = Cancellation([&stop] { return stop.stop_requested(); })};
  WorkUntilStopped([&] { return LookAtDueTests(call); }, stop);
}

}  // namespace fabscope

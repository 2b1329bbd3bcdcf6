#include "server/service/calls/webhook_calls.h"

#include "base/status.h"
#include "server/service/cohorts.h"
#include "server/service/links.h"
#include "server/service/log.h"
#include "server/service/notices/destination.h"
#include "server/service/notices/forms.h"
#include "server/service/notices/sender.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"

namespace fabscope {
namespace {

constexpr size_t kMostWebhooks = 20;

absl::StatusOr<StoredWebhook> FindWebhook(const Call& call, const OpenedProject& project,
                                          int64_t id) {
  ASSIGN_OR_RETURN(std::vector<StoredWebhook> found,
                   SelectWebhooks(call.database(), project.id, id));
  if (id != 0 && !found.empty()) return std::move(found.front());
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "project {} has no webhook {}; `fabscope webhook list` lists them", project.name, id);
}

absl::StatusOr<v1::Webhook> DescribeWebhook(const Call& call,
                                            const v1::CreateWebhookRequest& request) {
  RETURN_IF_ERROR(CheckTexts("the URL", {request.url()}, call.limits()));
  RETURN_IF_ERROR(CheckEnum(request.form()));
  ASSIGN_OR_RETURN(const Destination destination,
                   DestinationOf(request.url(), call.backend.webhook_hosts));
  v1::Webhook webhook;
  webhook.set_host(destination.host);
  webhook.set_form(request.form() == v1::NOTICE_FORM_SLACK ? request.form() : v1::NOTICE_FORM_JSON);
  int named = 0;
  for (const v1::NoticeEvent event : {v1::NOTICE_EVENT_CHANGE, v1::NOTICE_EVENT_FAILED_CHECK,
                                      v1::NOTICE_EVENT_HUNG_RUN, v1::NOTICE_EVENT_OVERDUE}) {
    const auto count = static_cast<int>(std::ranges::count(request.events(), event));
    named += count;
    if (request.events().empty() || count > 0) webhook.add_events(event);
  }
  if (named == request.events_size()) return webhook;
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "the events are change, failed_check, hung_run and overdue");
}

}  // namespace

absl::StatusOr<v1::CreateWebhookResponse> CreateWebhook(const Call& call,
                                                        const v1::CreateWebhookRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  StoredWebhook stored{.url = request.url()};
  ASSIGN_OR_RETURN(stored.webhook, DescribeWebhook(call, request));
  ASSIGN_OR_RETURN(const std::vector<StoredWebhook> others,
                   SelectWebhooks(call.database(), project.id));
  if (const auto same = std::ranges::find(others, stored.url, &StoredWebhook::url);
      same != others.end())
    return Fail(v1::ERROR_REASON_NAME_TAKEN,
                "webhook {} has this URL already; remove it to change it", same->webhook.id());
  if (others.size() >= kMostWebhooks)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a project has at most {} webhooks; remove one",
                kMostWebhooks);
  ASSIGN_OR_RETURN(stored.secret, NewSigningSecret());
  RETURN_IF_ERROR(InsertWebhook(call.database(), project.id, stored));
  LogInfo("webhook_added", {{"project", request.parent()},
                            {"id", stored.webhook.id()},
                            {"host", stored.webhook.host()},
                            {"token", call.caller.id()}});
  v1::CreateWebhookResponse response;
  *response.mutable_webhook() = stored.webhook;
  response.set_secret(stored.secret);
  return response;
}

absl::StatusOr<v1::ListWebhooksResponse> ListWebhooks(const Call& call,
                                                      const v1::ListWebhooksRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  ASSIGN_OR_RETURN(const std::vector<StoredWebhook> all,
                   SelectWebhooks(call.database(), project.id));
  v1::ListWebhooksResponse response;
  for (const StoredWebhook& stored : all) *response.add_webhooks() = stored.webhook;
  return response;
}

absl::StatusOr<google::protobuf::Empty> DeleteWebhook(const Call& call,
                                                      const v1::DeleteWebhookRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  RETURN_IF_ERROR(FindWebhook(call, project, request.id()).status());
  RETURN_IF_ERROR(RemoveWebhook(call.database(), request.id()));
  LogInfo("webhook_removed",
          {{"project", request.parent()}, {"id", request.id()}, {"token", call.caller.id()}});
  return google::protobuf::Empty();
}

absl::StatusOr<v1::Delivery> TestWebhook(const Call& call, const v1::TestWebhookRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  ASSIGN_OR_RETURN(const StoredWebhook stored, FindWebhook(call, project, request.id()));
  v1::Notice notice;
  notice.set_event(v1::NOTICE_EVENT_TEST);
  notice.set_project(request.parent());
  notice.set_text("This is a test of the webhook.");
  notice.set_link(LinkToProject(call, project.name));
  ASSIGN_OR_RETURN(const DeliveryClaim claim,
                   ClaimSingleTry(call.database(), stored, InForm(notice, stored.webhook.form())));
  return TryDelivery(call.backend, claim, /*may_retry=*/false);
}

absl::StatusOr<v1::ListDeliveriesResponse> ListDeliveries(
    const Call& call, const v1::ListDeliveriesRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  ASSIGN_OR_RETURN(std::vector<v1::Delivery> deliveries,
                   SelectDeliveries(call.database(), project.id,
                                    page.is_first() ? INT64_MAX : page.number(0), page.size() + 1));
  v1::ListDeliveriesResponse response;
  if (page.Trim(deliveries)) response.set_next_page_token(page.NextToken({deliveries.back().id()}));
  response.mutable_deliveries()->Add(deliveries.begin(), deliveries.end());
  return response;
}

}  // namespace fabscope

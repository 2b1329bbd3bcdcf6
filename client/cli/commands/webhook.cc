#include <iostream>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/webhook.grpc.pb.h"

namespace fabscope::cli {
namespace {

using WebhookStub = v1::WebhookService::Stub;

v1::Table WebhookTable(const std::vector<v1::Webhook>& webhooks) {
  v1::Table table = MakeTable("webhooks", "", v1::SOURCE_UNSPECIFIED,
                              {{"id", "Id"},
                               {"host", "Host"},
                               {"form", "Form"},
                               {"events", "Events"},
                               {"create_time", "Added"}});
  for (const v1::Webhook& webhook : webhooks) {
    std::vector<std::string> events;
    for (const int event : webhook.events())
      events.push_back(WordOf(static_cast<v1::NoticeEvent>(event)));
    AddRow(table, {webhook.id(), webhook.host(), WordOf(webhook.form()),
                   fmt::to_string(fmt::join(events, " ")), TimeText(webhook.create_time())});
  }
  table.set_empty_reason("The project has no webhook. `fabscope webhook add` adds one.");
  return table;
}

v1::Table DeliveryTable(const std::vector<v1::Delivery>& deliveries) {
  v1::Table table = MakeTable("deliveries", "", v1::SOURCE_UNSPECIFIED,
                              {{"create_time", "Found"},
                               {"webhook", "Webhook"},
                               {"event", "Event"},
                               {"state", "State"},
                               {"tries", "Tries"},
                               {"result", "Last result"},
                               {"text", "Notice"}});
  for (const v1::Delivery& delivery : deliveries) {
    AddRow(table,
           {TimeText(delivery.create_time()), delivery.webhook_id(), WordOf(delivery.event()),
            WordOf(delivery.state()), delivery.tries(), delivery.result(), delivery.text()});
  }
  table.set_empty_reason("There was no notice in the last 30 days.");
  return table;
}

absl::Status AddWebhook(Session& session, const v1::CreateWebhookRequest& flags) {
  v1::CreateWebhookRequest request = flags;
  if (request.url() == "-") {
    std::string word;
    std::cin >> word;
    request.set_url(ToText(word));
  }
  ASSIGN_OR_RETURN(const v1::CreateWebhookResponse added,
                   session.server().Call(&WebhookStub::CreateWebhook, request));
  session.Print(added, {{"Its notices are signed with this secret, which is not shown again: " +
                         added.secret()},
                        {},
                        {WebhookTable({added.webhook()})}});
  return absl::OkStatus();
}

absl::Status ListWebhooks(Session& session, const v1::ListWebhooksRequest& request) {
  ASSIGN_OR_RETURN(const v1::ListWebhooksResponse list,
                   session.server().Call(&WebhookStub::ListWebhooks, request));
  session.PrintTable(list, WebhookTable({list.webhooks().begin(), list.webhooks().end()}));
  return absl::OkStatus();
}

absl::Status RemoveWebhook(Session& session, const v1::DeleteWebhookRequest& request) {
  ASSIGN_OR_RETURN(const google::protobuf::Empty answer,
                   session.server().Call(&WebhookStub::DeleteWebhook, request));
  session.Print(answer, {{fmt::format("Webhook {} is removed.", request.id())}});
  return absl::OkStatus();
}

absl::Status TestWebhook(Session& session, const v1::TestWebhookRequest& request) {
  ASSIGN_OR_RETURN(const v1::Delivery delivery,
                   session.server().Call(&WebhookStub::TestWebhook, request));
  session.PrintTable(delivery, DeliveryTable({delivery}));
  if (delivery.state() != v1::DELIVERY_STATE_DELIVERED) session.SayNo();
  return absl::OkStatus();
}

struct DeliveriesFlags {
  v1::ListDeliveriesRequest request;
  int limit = 0;
};

absl::Status ListDeliveries(Session& session, const DeliveriesFlags& flags) {
  ASSIGN_OR_RETURN(const v1::ListDeliveriesResponse list,
                   CallUpToLimit(session, &WebhookStub::ListDeliveries, flags.request, flags.limit,
                                 &v1::ListDeliveriesResponse::deliveries_size));
  session.PrintTable(list, DeliveryTable({list.deliveries().begin(), list.deliveries().end()}));
  return absl::OkStatus();
}

template <typename Request>
void AddWebhookArguments(const NewCommand<Request>& added) {
  AddProjectOption(added.command, *added.flags.mutable_parent());
  AddIntegerOption<int64_t>(added.command, "ID", "As `webhook list` shows it",
                            [&request = added.flags](int64_t id) { request.set_id(id); })
      ->required();
}

}  // namespace

void AddWebhookCommands(Commands& commands) {
  Commands group = commands.AddGroup(
      "webhook", "Tell other systems of changes, failed checks, hung runs and overdue tests",
      "list --project radar");
  const auto add = group.Add(
      "add", "Add a webhook",
      "--project radar --form slack --url https://chat.example.com/hooks/SECRET", AddWebhook);
  v1::CreateWebhookRequest& request = add.flags;
  AddProjectOption(add.command, *request.mutable_parent());
  AddTextOption(add.command, "--url",
                "Where to post; - reads it from standard input, which other users cannot see",
                *request.mutable_url())
      ->required();
  AddEnumOption<v1::NoticeForm>(add.command, "--form",
                                "By default json; Mattermost takes slack too", {"json", "slack"},
                                [&request](v1::NoticeForm form) { request.set_form(form); });
  AddRepeatedOption(add.command, "--event", "Only this kind of finding",
                    [&request](const std::string& word) {
                      request.add_events(EnumOfWord<v1::NoticeEvent>(word));
                    })
      ->type_name("")
      ->check(CLI::IsMember({"change", "failed_check", "hung_run", "overdue"}));
  const auto list = group.Add("list", "List the webhooks", "--project radar", ListWebhooks);
  AddProjectOption(list.command, *list.flags.mutable_parent());
  AddWebhookArguments(group.Add("test", "Send a notice now; exit with 1 if it does not arrive",
                                "1 --project radar", TestWebhook));
  AddWebhookArguments(group.Add("remove", "Remove a webhook", "1 --project radar", RemoveWebhook));
  const auto log =
      group.Add("log", "List the notices, the newest first", "--project radar", ListDeliveries);
  AddProjectOption(log.command, *log.flags.request.mutable_parent());
  AddLimitOption(log.command, log.flags.limit);
}

}  // namespace fabscope::cli

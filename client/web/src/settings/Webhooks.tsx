import { useState, type JSX } from "react";
import { api, reasonOf, useCall, useChange } from "../api";
import { CopyButton } from "../components/CopyButton";
import { DataTable } from "../components/DataTable";
import { columnsOf } from "../components/grid";
import { Failure, Loaded, Notice } from "../components/States";
import { dateText, wordOf } from "../format";
import {
  DeliveryState,
  NoticeEvent,
  NoticeForm,
  type Webhook,
} from "../gen/fabscope/v1/webhook_pb";

function WebhookRow({ parent, webhook }: { parent: string; webhook: Webhook }) {
  const { id, host, form, events } = webhook;
  const test = useChange(api.testWebhook);
  const remove = useChange(api.deleteWebhook);
  return (
    <li className="toolbar">
      <b>
        {String(id)}: {host}
      </b>
      <span className="quiet">
        {wordOf(NoticeForm, form)}: {events.map((event) => wordOf(NoticeEvent, event)).join(", ")}
      </span>
      <button
        className="outline"
        aria-busy={test.isPending}
        onClick={() => test.mutate({ parent, id })}
      >
        Send a test
      </button>
      <button className="outline secondary" onClick={() => remove.mutate({ parent, id })}>
        Remove
      </button>
      {test.data && (
        <span className={`badge ${test.data.state === DeliveryState.DELIVERED ? "good" : "bad"}`}>
          {wordOf(DeliveryState, test.data.state)}: {test.data.result}
        </span>
      )}
      {(test.error ?? remove.error) && <Failure error={test.error ?? remove.error} />}
    </li>
  );
}

function NewWebhook({ parent }: { parent: string }) {
  const [url, setUrl] = useState("");
  const [isChat, setIsChat] = useState(false);
  const add = useChange(api.createWebhook);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const form = isChat ? NoticeForm.SLACK : NoticeForm.JSON;
        add.mutate({ parent, url: url.trim(), form }, { onSuccess: () => setUrl("") });
      }}
    >
      <div className="toolbar">
        <input
          className="wide"
          aria-label="URL"
          placeholder="https://…"
          autoComplete="off"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
        <label>
          <input
            type="checkbox"
            checked={isChat}
            onChange={(event) => setIsChat(event.target.checked)}
          />
          For Slack or Mattermost
        </label>
        <button disabled={!url || add.isPending}>Add a webhook</button>
      </div>
      {add.isError && <Failure error={add.error} />}
      {add.data && (
        <Notice tone="good">
          Its notices are signed with <code>{add.data.secret}</code>{" "}
          <CopyButton text={add.data.secret} />, which is not shown again.
        </Notice>
      )}
    </form>
  );
}

function Deliveries({ parent }: { parent: string }) {
  return (
    <Loaded query={useCall(api.listDeliveries, { parent }, { everyMs: 10_000 })} what="the notices">
      {({ deliveries }) => (
        <DataTable
          grid={{
            id: "notices",
            title: "The newest notices",
            emptyReason: "There was none in the last 30 days.",
            columns: columnsOf("Found", "Webhook", "State", "Tries", "Result", "Notice"),
            rows: deliveries.map(({ createTime, webhookId, state, tries, result, text }) => ({
              found: dateText(createTime),
              webhook: String(webhookId),
              state: wordOf(DeliveryState, state),
              tries,
              result,
              notice: text,
            })),
          }}
        />
      )}
    </Loaded>
  );
}

export function Webhooks({ project }: { project: string }): JSX.Element {
  const query = useCall(api.listWebhooks, { parent: project });
  return (
    <section aria-label="Webhooks">
      <h2>Webhooks</h2>
      {query.isError && reasonOf(query.error) === "ERROR_REASON_FORBIDDEN" ? (
        <p className="quiet">Only an admin sees them.</p>
      ) : (
        <Loaded query={query} what="the webhooks">
          {({ webhooks }) => (
            <>
              <ul>
                {webhooks.map((webhook) => (
                  <WebhookRow key={webhook.id} parent={project} webhook={webhook} />
                ))}
              </ul>
              <NewWebhook parent={project} />
              {webhooks.length > 0 && <Deliveries parent={project} />}
            </>
          )}
        </Loaded>
      )}
    </section>
  );
}

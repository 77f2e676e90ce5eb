import type { Page as PageOf } from "@shirase/contract/fields";
import type { Webhook, WebhookMessage } from "@shirase/contract/webhooks";
import { useParams } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { usePages } from "../../api/queries.ts";
import { CopyBlock } from "../../components/copy.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { Checkbox } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Badge, Card, Facts, Page, Time } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { capitalize, formatInstant, plural } from "../../format.ts";
import { readWebhookFields, useWebhooks, WebhookFields, WebhookStatus } from "./webhooks.tsx";

const TONES = { pending: "info", delivered: "good", failed: "bad" } as const;

function responseOf({ httpStatus, error }: WebhookMessage["attempts"][number]): string {
  return error ?? `HTTP ${httpStatus}`;
}

function Attempts({ id, type, data, attempts }: WebhookMessage): ReactNode {
  return (
    <details>
      <summary>{type}</summary>
      <div className="stack tight">
        <ol>
          {attempts.map((attempt) => (
            <li key={attempt.at}>
              <span className="muted">{formatInstant(attempt.at)}</span> {responseOf(attempt)}
            </li>
          ))}
        </ol>
        <CopyBlock label="the event's data" text={JSON.stringify(data, null, 2)} />
        <small>{id}</small>
      </div>
    </details>
  );
}

function Messages({ id, enabled }: Webhook): ReactNode {
  const { api, canEdit } = useApp();
  const canSend = canEdit && enabled;
  const poll = ({ data }: PageOf<WebhookMessage>): number =>
    data.some(({ status }) => status === "pending") ? 2000 : 15_000;
  const pages = usePages(api, "/webhooks/:id/messages", { params: { id }, poll });
  const { refetch } = useWebhooks();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt may have disabled the webhook
  useEffect(() => void refetch(), [pages.query.data, refetch]);
  const columns: Column<WebhookMessage>[] = [
    { header: "Event", kind: "main", cell: (message) => <Attempts {...message} /> },
    { header: "Status", cell: ({ status }) => <Badge tone={TONES[status]}>{capitalize(status)}</Badge> },
    {
      header: "Last response",
      cell: ({ attempts, nextAttemptAt }) => (
        <>
          {attempts.slice(-1).map(responseOf)}
          <small>
            {plural(attempts.length, "attempt")}
            {nextAttemptAt && (
              <>
                , next due <Time at={nextAttemptAt} />
              </>
            )}
          </small>
        </>
      ),
    },
    { header: "Created", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
    {
      header: "Actions",
      kind: "actions",
      cell: (message) =>
        canSend && (
          <DialogButton
            label="Resend"
            opener="quiet"
            title={`Send this ${message.type} again?`}
            submit="Resend now"
            done="Queued again"
            onSubmit={() =>
              api.post("/webhooks/:id/messages/:messageId/resend", { params: { id, messageId: message.id } })
            }
          >
            <p>It keeps its id, so your server can tell that it is a repeat.</p>
          </DialogButton>
        ),
    },
  ];
  const test = (
    <Form submit="Send a test" variant="plain" onSubmit={() => api.post("/webhooks/:id/test", { params: { id } })} />
  );
  return (
    <Card title="Messages" description="Open an event to see its data and every attempt." actions={canSend && test}>
      <PagedTable
        label="Messages"
        pages={pages}
        columns={columns}
        rowKey={(message) => message.id}
        empty={<Empty title="No events yet" />}
      />
    </Card>
  );
}

function describeSaved({ enabled, failingSince }: Webhook): string {
  return `Saved. The webhook is ${enabled ? (failingSince ? "still failing" : "enabled") : "disabled"}.`;
}

function Actions({ webhook }: { webhook: Webhook }): ReactNode {
  const { api } = useApp();
  const navigate = useAppNavigate();
  const params = { id: webhook.id };
  const save = (values: Values): Promise<Webhook> =>
    api.patch("/webhooks/:id", {
      params,
      body: values.changes((fields) => ({ ...readWebhookFields(fields), enabled: fields.checked("enabled") })),
    });
  const remove = (): Promise<void> =>
    api.delete("/webhooks/:id", { params }).then(() => navigate({ to: "./webhooks" }));
  return (
    <>
      <DialogButton
        label="Change"
        title="Change the webhook"
        submit="Save"
        editing
        onSubmit={save}
        done={describeSaved}
      >
        <WebhookFields webhook={webhook} />
        <Checkbox label="Enabled" name="enabled" defaultChecked={webhook.enabled} />
      </DialogButton>
      <DialogButton
        label="Delete"
        title="Delete this webhook?"
        submit="Delete the webhook"
        variant="danger"
        done="Deleted"
        onSubmit={remove}
      >
        <p>Its messages go with it, those still waiting too.</p>
      </DialogButton>
    </>
  );
}

function Details({ webhook }: { webhook: Webhook }): ReactNode {
  const { api, canEdit } = useApp();
  const { id, url, events, enabled, disabledReason, failingSince } = webhook;
  const enable = (
    <Form
      submit="Enable"
      variant="plain"
      onSubmit={() => api.patch("/webhooks/:id", { params: { id }, body: { enabled: true } })}
      done={describeSaved}
    />
  );
  return (
    <>
      {!enabled && (
        <Notice tone="warn" action={canEdit && enable}>
          This webhook is disabled. {disabledReason}
        </Notice>
      )}
      <Card title="Details" actions={<WebhookStatus {...webhook} />}>
        <Facts
          facts={{ URL: url, Events: events.join(", "), "Failing since": failingSince && formatInstant(failingSince) }}
        />
      </Card>
      <Messages {...webhook} />
    </>
  );
}

export function WebhookPage(): ReactNode {
  const { canEdit } = useApp();
  const { webhookId } = useParams({ from: "/shell/apps/$appId/webhooks/$webhookId" });
  const query = useWebhooks();
  const webhook = query.data?.data.find(({ id }) => id === webhookId);
  return (
    <Page
      title="Webhook"
      back={<AppLink to="./webhooks">Webhooks</AppLink>}
      actions={canEdit && webhook && <Actions webhook={webhook} />}
    >
      <Loaded query={query}>
        {() => (webhook ? <Details webhook={webhook} /> : <Empty title="There is no such webhook" />)}
      </Loaded>
    </Page>
  );
}

import type { Page as PageOf } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { WEBHOOK_EVENTS } from "@shirase/contract/webhook-events";
import type { CreatedWebhook, Webhook, WebhookInput } from "@shirase/contract/webhooks";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useGet } from "../../api/queries.ts";
import { useIdempotent } from "../../api/use-idempotent.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Choices, TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { Badge, Page, Time } from "../../components/page.tsx";
import { SecretDialog } from "../../components/secret-dialog.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";

const EVENTS = Object.fromEntries(WEBHOOK_EVENTS.map((event) => [event, event]));

/** An app has few, so they all fit one page. */
export function useWebhooks(): UseQueryResult<PageOf<Webhook>> {
  return useGet(useApp().api, "/webhooks", { query: { limit: LIMITS.pageSize }, poll: () => 15_000 });
}

export function WebhookFields({ webhook }: { webhook?: Webhook }): ReactNode {
  return (
    <>
      <TextField
        label="URL"
        name="url"
        inputMode="url"
        defaultValue={webhook?.url}
        hint="A public https address. Redirects are not followed."
      />
      <Choices
        label="Events"
        name="events"
        type="checkbox"
        options={EVENTS}
        chosen={webhook?.events ?? ["notification.done"]}
      />
    </>
  );
}

export function readWebhookFields(values: Fields): WebhookInput {
  return { url: values.text("url"), events: values.all("events") as WebhookInput["events"] };
}

export function WebhookStatus({ enabled, failingSince }: Webhook): ReactNode {
  if (!enabled) return <Badge>Disabled</Badge>;
  return failingSince ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Enabled</Badge>;
}

const COLUMNS: Column<Webhook>[] = [
  {
    header: "Webhook",
    kind: "main",
    cell: ({ id, url, events }) => (
      <>
        <AppLink to="./webhooks/$webhookId" params={{ webhookId: id }}>
          {url}
        </AppLink>
        <small>{events.join(", ")}</small>
      </>
    ),
  },
  { header: "Status", cell: (webhook) => <WebhookStatus {...webhook} /> },
  { header: "Created", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function WebhooksPage(): ReactNode {
  const { api, canEdit } = useApp();
  const query = useWebhooks();
  const [secret, setSecret] = useState<string>();
  const post = useIdempotent<WebhookInput, CreatedWebhook>((request) => api.post("/webhooks", request));
  const create = async (values: Values): Promise<void> => setSecret((await post(readWebhookFields(values))).secret);
  const createButton = (
    <DialogButton label="New webhook" opener="primary" title="New webhook" submit="Add the webhook" onSubmit={create}>
      <WebhookFields />
    </DialogButton>
  );
  const empty = (
    <Empty title="No webhooks">Add one to hear of finished sends, clicks and subscribers without asking.</Empty>
  );
  return (
    <Page
      title="Webhooks"
      description="Events posted to your server, signed as Standard Webhooks."
      actions={canEdit && createButton}
    >
      <PagedTable label="Webhooks" pages={{ query }} columns={COLUMNS} rowKey={({ id }) => id} empty={empty} />
      {secret && (
        <SecretDialog name="signing secret" secret={secret} onClose={() => setSecret(undefined)}>
          It is shown only now. Your server checks each event's signature with it.
        </SecretDialog>
      )}
    </Page>
  );
}

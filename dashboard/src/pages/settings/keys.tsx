import type { ApiKey, CreatedKey, Scope } from "@shirase/contract/apps";
import { type ReactNode, useState } from "react";
import { ApiError } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { SelectField, TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Badge, Page, Time } from "../../components/page.tsx";
import { SecretDialog } from "../../components/secret-dialog.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";

const SCOPES: Record<Scope, string> = {
  subscribe_only: "subscribe_only: public, safe in a page",
  notify: "notify: sends, users and reminders",
  full: "full: everything, also the private VAPID keys",
};

const LIFETIMES = {
  never: "Never",
  "7 days": "In 7 days",
  "30 days": "In 30 days",
  "90 days": "In 90 days",
  "365 days": "In a year",
};

function Revoke({ id, name }: ApiKey): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Revoke"
      opener="quiet"
      title={`Revoke “${name}”?`}
      submit="Revoke the key"
      variant="danger"
      done="Revoked"
      onSubmit={() => api.delete("/keys/:id", { params: { id } })}
    >
      <p>Whatever uses it stops working at once. This cannot be undone.</p>
    </DialogButton>
  );
}

function Expiry({ expiresAt }: ApiKey): ReactNode {
  if (!expiresAt) return "Never";
  return Date.parse(expiresAt) > Date.now() ? <Time at={expiresAt} /> : <Badge tone="bad">Expired</Badge>;
}

const COLUMNS: Column<ApiKey>[] = [
  {
    header: "Key",
    kind: "main",
    cell: ({ name, hint }) => (
      <>
        <strong>{name}</strong>
        <small>
          <code>{hint}</code>
        </small>
      </>
    ),
  },
  { header: "Scope", cell: ({ scope }) => <Badge>{scope}</Badge> },
  { header: "Last used", cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never") },
  { header: "Expires", cell: (key) => <Expiry {...key} /> },
  { header: "Created", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { header: "Actions", kind: "actions", cell: (key) => <Revoke {...key} /> },
];

function ScopeField(): ReactNode {
  const [scope, setScope] = useState("notify");
  return (
    <>
      <SelectField
        label="Scope"
        name="scope"
        options={SCOPES}
        defaultValue="notify"
        onChange={({ target }) => setScope(target.value)}
      />
      {scope === "full" && (
        <Notice tone="warn">
          Whoever holds this key can export the private VAPID keys and every subscriber, make more keys, and delete the
          app.
        </Notice>
      )}
    </>
  );
}

/** A secret key is stored as a hash, so a second try cannot give the first one's secret. */
function explainLostKey(error: unknown): never {
  if (!(error instanceof ApiError && error.status === 0)) throw error;
  const advice = "If the key is in the list now, its secret cannot be shown: revoke it, and make another.";
  throw new ApiError(0, `No response came. ${advice}`);
}

export function KeysPage(): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/keys");
  const [created, setCreated] = useState<CreatedKey>();
  const create = async (values: Values): Promise<void> => {
    const days = Number.parseInt(values.text("expiresAt"), 10);
    const expiresAt = days ? new Date(Date.now() + days * 86_400_000).toISOString() : undefined;
    const body = { name: values.text("name"), scope: values.text("scope") as Scope, expiresAt };
    setCreated(await api.post("/keys", { body }).catch(explainLostKey));
  };
  const createButton = (
    <DialogButton label="New key" opener="primary" title="New API key" submit="Create the key" onSubmit={create}>
      <TextField label="Name" name="name" hint="Where it is used, such as “Production server”." />
      <ScopeField />
      <SelectField label="Expires" name="expiresAt" options={LIFETIMES} />
    </DialogButton>
  );
  return (
    <Page
      title="API keys"
      description={
        <>
          A key works for this app alone. The <a href="/reference">API reference</a> says what each scope may call.
        </>
      }
      actions={canEdit && createButton}
    >
      <PagedTable
        label="API keys"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ id }) => id}
        empty={<Empty title="No keys">Your site needs a public key, and your server a secret one.</Empty>}
      />
      {created && (
        <SecretDialog name="key" secret={created.key} onClose={() => setCreated(undefined)}>
          {created.scope === "subscribe_only"
            ? "This key is public, and stays in the list."
            : "It is shown only now. Keep it on your server, never in a page."}
        </SecretDialog>
      )}
    </Page>
  );
}

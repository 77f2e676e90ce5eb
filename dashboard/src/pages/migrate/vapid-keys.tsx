import type { VapidKey } from "@shirase/contract/vapid-keys";
import { keyFileText, LARGEST_KEY_FILE } from "@shirase/migrate/key-file";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { SelectField, TextArea, TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Badge, Card, Time } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { toast } from "../../components/toast.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";
import { download } from "./download.ts";
import { keyOptions } from "./key-options.ts";

function ExportKey({ id, publicKey }: VapidKey): ReactNode {
  const { api, isOwner } = useApp();
  if (!isOwner) return null;
  async function save(): Promise<void> {
    const { data } = await api.get("/export/vapid-keys");
    download(`${id}.json`, [`${JSON.stringify(data.find((pair) => pair.publicKey === publicKey))}\n`]);
  }
  return (
    <DialogButton
      label="Export"
      opener="quiet"
      title="Export this private key?"
      submit="Download the pair"
      onSubmit={save}
    >
      <p>With it and your subscribers' addresses, anyone can push to them in your site's name.</p>
    </DialogButton>
  );
}

const COLUMNS: Column<VapidKey>[] = [
  {
    header: "Public key",
    kind: "main",
    cell: ({ publicKey, imported, createdAt }) => (
      <>
        <code>{publicKey}</code>
        <small>
          {imported ? "Imported" : "Made here"} <Time at={createdAt} />
        </small>
      </>
    ),
  },
  {
    header: "Status",
    cell: ({ current }) => <Badge tone={current ? "good" : "neutral"}>{current ? "Current" : "Earlier"}</Badge>,
  },
  { header: "Devices", kind: "number", cell: ({ subscribers }) => formatNumber(subscribers) },
  { header: "Actions", kind: "actions", cell: (key) => <ExportKey {...key} /> },
];

function Actions({ keys }: { keys: VapidKey[] }): ReactNode {
  const { api } = useApp();
  const inUse = keys.filter(({ imported, subscribers }) => imported && subscribers > 0);
  async function importKey(values: Values): Promise<void> {
    const file = values.data.get("file") as File;
    const bytes = new Uint8Array(await file.slice(0, LARGEST_KEY_FILE + 1).arrayBuffer());
    const privateKey = file.name ? keyFileText(bytes) : values.text("privateKey");
    const body = { privateKey, publicKey: values.optional("publicKey"), replaces: values.optional("replaces") };
    const { adopted } = await api.put("/vapid-key", { body });
    toast(adopted > 0 ? `Key imported, and used for ${plural(adopted, "device")}` : "Key imported");
  }
  return (
    <>
      <DialogButton label="Import a key" title="Import a VAPID key" submit="Import the key" onSubmit={importKey}>
        <TextArea label="Private key" name="privateKey" spellCheck={false} hint="Base64url, PEM or a JWK." />
        <TextField type="file" label="Or its file" name="file" />
        <TextField label="Public key" name="publicKey" optional hint="If given, the two must be one pair." />
        {inUse.length > 0 && (
          <SelectField
            label="It replaces"
            name="replaces"
            options={{ "": "No key: it is another provider's", ...keyOptions(inUse) }}
            hint="If an earlier key was the wrong one, the devices imported under it move to this one."
          />
        )}
      </DialogButton>
      <DialogButton
        label="Rotate"
        title="Make a new key current?"
        submit="Rotate the key"
        done="Rotated"
        onSubmit={() => api.post("/vapid-key/rotate")}
      >
        <p>Nobody is lost. Each device is sent under its earlier key until its next visit moves it, with no prompt.</p>
      </DialogButton>
    </>
  );
}

export function VapidKeysCard(): ReactNode {
  const { api, canEdit } = useApp();
  const keys = useGet(api, "/vapid-keys");
  return (
    <Card
      title="VAPID keys"
      description="A device is sent under the key that it subscribed with, until the snippet moves it to the current one."
      actions={canEdit && <Actions keys={keys.data?.data ?? []} />}
    >
      <Loaded query={keys}>
        {({ data }) => <Table label="VAPID keys" columns={COLUMNS} rows={data} rowKey={({ id }) => id} />}
      </Loaded>
    </Card>
  );
}

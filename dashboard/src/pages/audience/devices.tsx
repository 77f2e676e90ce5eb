import type { ListedSubscription, Subscription } from "@shirase/contract/subscriptions";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Badge, Card, Labels, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { capitalize, SERVICE_NAMES } from "../../format.ts";
import { EraseDevice } from "./erase-device.tsx";
import { DeviceLink, UserLink } from "./links.tsx";

export function DeviceStatus({ status, inactiveReason }: Subscription): ReactNode {
  return <Badge tone={status === "active" ? "good" : "neutral"}>{capitalize(inactiveReason ?? status)}</Badge>;
}

function Remove({ id }: Subscription): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Remove"
      opener="quiet"
      title={`Remove ${id}?`}
      submit="Remove the subscriber"
      variant="danger"
      done="Removed"
      onSubmit={() => api.delete("/subscriptions/:id", { params: { id } })}
    >
      <p>This device gets no more notifications unless it subscribes again.</p>
    </DialogButton>
  );
}

export const DEVICE_COLUMNS: Column<ListedSubscription>[] = [
  {
    header: "Device",
    kind: "main",
    cell: ({ id, service, locale, browserLocale, timezone }) => (
      <>
        <DeviceLink id={id} />
        <small>{[SERVICE_NAMES[service], locale ?? browserLocale, timezone].filter(Boolean).join(" · ")}</small>
      </>
    ),
  },
  { header: "User", cell: ({ userId }) => <UserLink id={userId} /> },
  { header: "Status", cell: (device) => <DeviceStatus {...device} /> },
  { header: "Topics", cell: ({ topics }) => <Labels labels={topics} /> },
  { header: "Tags", cell: ({ tags, userTags }) => <Labels labels={[...new Set([...tags, ...userTags])]} /> },
  { header: "Subscribed", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: (device) => (
      <>
        <Remove {...device} />
        <EraseDevice id={device.id} />
      </>
    ),
  },
];

export function UserDevices({ userId }: { userId: string }): ReactNode {
  const pages = usePages(useApp().api, "/subscriptions", { query: { userId } });
  const empty = (
    <Empty title="This user has no device">
      No push can reach them until they allow notifications while logged in to your site. Their inbox works without one.
    </Empty>
  );
  const columns = DEVICE_COLUMNS.filter(({ header }) => header !== "User");
  return (
    <Card title="Devices">
      <PagedTable label="Devices" pages={pages} columns={columns} rowKey={({ id }) => id} empty={empty} />
    </Card>
  );
}

import type { Page } from "@shirase/contract/fields";
import type { Notification, TracedDelivery } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { type Pages, useGet, usePages } from "../../api/queries.ts";
import { Card } from "../../components/page.tsx";
import { Table } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { CREATED_COLUMN, STATUS_COLUMN, TITLE_COLUMN } from "../notifications/notifications.tsx";

const LOOKED_AT = 100;
const SHOWN = 10;

export type Traced = { userId: string } | { id: string };

export function useDeliveries(of: Traced, limit: number): Pages<Page<TracedDelivery>> {
  const path = "userId" in of ? "/users/:userId/deliveries" : "/subscriptions/:id/deliveries";
  return usePages(useApp().api, path, { params: { userId: "", id: "", ...of }, query: { limit } });
}

/** One recipient in quiet hours keeps a campaign `sending` for a night, so that status counts as gone out. */
function hasGoneOut({ status }: Notification): boolean {
  return status === "done" || status === "sending";
}

/** Other people's own notifications would crowd the campaigns out. One that reached nobody may have been meant for them. */
function wasForAnother({ audience, counts }: Notification): boolean {
  return /^1 (user|device)\b/.test(audience) && counts.targeted > 0;
}

/** The commonest reason of all leaves no delivery behind: the person was not in the audience. */
export function PassedBy({ of }: { of: Traced }): ReactNode {
  const deliveries = useDeliveries(of, LOOKED_AT).query.data;
  const notifications = useGet(useApp().api, "/notifications", { query: { kind: "send", limit: LOOKED_AT } }).data;
  if (!deliveries || !notifications) return null;

  const addressed = new Set(deliveries.data.map(({ notificationId }) => notificationId));
  // An older notification may have its delivery on a page that was not read.
  const since = (deliveries.nextCursor && deliveries.data.at(-1)?.createdAt) || "";
  const passed = notifications.data
    .filter(({ id, createdAt }) => createdAt > since && !addressed.has(id))
    .filter((notification) => hasGoneOut(notification) && !wasForAnother(notification));
  if (passed.length === 0) return null;
  return (
    <Card
      title="Not addressed to them"
      description="When these went out, they had no active device in the audience. One that is still sending may yet reach them."
    >
      <Table
        label="Not addressed to them"
        rows={passed.slice(0, SHOWN)}
        columns={[TITLE_COLUMN, STATUS_COLUMN, CREATED_COLUMN]}
        rowKey={({ id }) => id}
      />
    </Card>
  );
}

import type { Notification, SkipReasons } from "@shirase/contract/notifications";
import { type ReactNode, useEffect } from "react";
import { useGet } from "../../api/queries.ts";
import { Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber } from "../../format.ts";
import { isUnderWay } from "./status.tsx";

const COLUMNS: Column<SkipReasons["data"][number]>[] = [
  { header: "Devices", kind: "number", cell: ({ count }) => formatNumber(count) },
  {
    header: "Reason",
    kind: "main",
    cell: ({ reason, fix }) => (
      <>
        {reason} {fix && <small>{fix}</small>}
      </>
    ),
  },
];

/** Each request reads the log, so it does not follow every change of a send that is under way. */
export function SkipReasonsCard({ notification }: { notification: Notification }): ReactNode {
  const underWay = isUnderWay(notification);
  const query = useGet(useApp().api, "/notifications/:id/skipped", {
    params: { id: notification.id },
    poll: () => underWay && 15_000,
  });
  const { refetch } = query;
  const settled = underWay ? undefined : notification.counts.skipped;
  useEffect(() => void (settled && refetch()), [settled, refetch]);
  return (
    <Card
      title="Why some were skipped"
      description={query.data?.sampled ? "Estimated from a sample of this large send." : undefined}
    >
      <Loaded query={query}>
        {({ data }) => <Table label="Reasons for skipping" columns={COLUMNS} rows={data} rowKey={({ code }) => code} />}
      </Loaded>
    </Card>
  );
}

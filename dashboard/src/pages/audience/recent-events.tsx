import type { TrackedEvent } from "@shirase/contract/events";
import type { Page } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { formatValue } from "@shirase/contract/report-words";
import type { ReactNode } from "react";
import { type Pages, usePages } from "../../api/queries.ts";
import { Card, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";

const query = { limit: 10 };

const COLUMNS: Column<TrackedEvent>[] = [
  {
    header: "Event",
    kind: "main",
    cell: ({ name, data }) => (
      <>
        <span dir="auto">{name}</span>
        {data && <small>{JSON.stringify(data)}</small>}
      </>
    ),
  },
  {
    header: "Value",
    kind: "number",
    cell: ({ value, currency }) => (value !== null && currency ? formatValue({ [currency]: value }) : "–"),
  },
  { header: "When", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

function RecentEvents({ pages, description }: { pages: Pages<Page<TrackedEvent>>; description?: string }): ReactNode {
  const empty = <Empty title={`No events in the last ${LIMITS.eventRetention / 86_400} days`} />;
  return (
    <Card title="Recent events" description={description}>
      <PagedTable
        label="Recent events"
        pages={pages}
        columns={COLUMNS}
        rowKey={(_, index) => `${index}`}
        empty={empty}
      />
    </Card>
  );
}

export function UserEvents({ userId }: { userId: string }): ReactNode {
  return <RecentEvents pages={usePages(useApp().api, "/users/:userId/events", { params: { userId }, query })} />;
}

export function DeviceEvents({ id }: { id: string }): ReactNode {
  const pages = usePages(useApp().api, "/subscriptions/:id/events", { params: { id }, query });
  return <RecentEvents pages={pages} description="This device's own, and its user's." />;
}

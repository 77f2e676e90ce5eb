import type { InboxEntry } from "@shirase/contract/inbox";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { Badge, Card, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber } from "../../format.ts";

const COLUMNS: Column<InboxEntry>[] = [
  {
    header: "Entry",
    kind: "main",
    cell: ({ notificationId, title, body }) => (
      <>
        <AppLink to="./notifications/$notificationId" params={{ notificationId }}>
          {title}
        </AppLink>
        <small dir="auto">{body}</small>
      </>
    ),
  },
  { header: "State", cell: ({ readAt }) => (readAt ? <Badge>Read</Badge> : <Badge tone="info">Unread</Badge>) },
  { header: "Arrived", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function UserInbox({ userId }: { userId: string }): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/users/:userId/inbox", { params: { userId }, query: { limit: 10 } });
  const compose = (
    <AppLink to="./compose" search={{ user: userId, inbox: "true" }} className="button">
      Write to this inbox
    </AppLink>
  );
  const unread =
    pages.query.data && `${formatNumber(pages.query.data.unread)} unread. Looking here marks nothing as read.`;
  return (
    <Card title="Inbox" description={unread} actions={canEdit && compose}>
      <PagedTable
        label="Inbox"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ id }) => id}
        empty={<Empty title="The inbox is empty" />}
      />
    </Card>
  );
}

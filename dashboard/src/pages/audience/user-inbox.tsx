import type { InboxEntry } from "@shirase/contract/inbox";
import { type ReactNode, useState } from "react";
import { usePages } from "../../api/queries.ts";
import { Select } from "../../components/fields.tsx";
import { Badge, Card, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber } from "../../format.ts";

const VIEWS = { "": "All but the archived", unread: "Unread", archived: "Archived" };

const COLUMNS: Column<InboxEntry>[] = [
  {
    header: "Entry",
    kind: "main",
    cell: ({ notificationId, title, body, actions }) => (
      <>
        <AppLink to="./notifications/$notificationId" params={{ notificationId }}>
          {title}
        </AppLink>
        <small dir="auto">{body}</small>
        {actions.length > 0 && <small>Buttons: {actions.map((action) => action.title).join(", ")}</small>}
      </>
    ),
  },
  { header: "Category", cell: ({ category }) => category },
  { header: "State", cell: ({ readAt }) => (readAt ? <Badge>Read</Badge> : <Badge tone="info">Unread</Badge>) },
  { header: "Arrived", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function UserInbox({ userId }: { userId: string }): ReactNode {
  const { api, canEdit } = useApp();
  const [view, setView] = useState("");
  const query = { limit: 10, ...(view && { [view]: "true" }) };
  const pages = usePages(api, "/users/:userId/inbox", { params: { userId }, query });
  const views = (
    <Select
      aria-label="Entries to show"
      options={VIEWS}
      value={view}
      onChange={({ target }) => setView(target.value)}
    />
  );
  const compose = (
    <AppLink to="./compose" search={{ user: userId, inbox: "true" }} className="button">
      Write to this inbox
    </AppLink>
  );
  const unread =
    pages.query.data && `${formatNumber(pages.query.data.unread)} unread. Looking here marks nothing as read.`;
  return (
    <Card
      title="Inbox"
      description={unread}
      actions={
        <>
          {views}
          {canEdit && compose}
        </>
      }
    >
      <PagedTable
        label="Inbox"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ id }) => id}
        empty={<Empty title={view ? `Nothing is ${view}` : "The inbox is empty"} />}
      />
    </Card>
  );
}

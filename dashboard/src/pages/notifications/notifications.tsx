import type { Page as PageOf } from "@shirase/contract/fields";
import type { Notification } from "@shirase/contract/notifications";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { SelectFilter } from "../../components/filters.tsx";
import { Page, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber } from "../../format.ts";
import { ComposeLink } from "../compose/compose-link.tsx";
import { HistoryFilters, toInstants } from "./history-filters.tsx";
import { filterOptions, isUnderWay, STATUS_TONES, StatusBadge, titleOf } from "./status.tsx";

const KINDS: Record<Notification["kind"] | "", string> = {
  "": "Any kind",
  send: "Sends",
  bulk: "Personal messages",
  reminder: "Reminders",
  schedule: "Schedules",
  feed: "Feed posts",
  journey: "Journeys",
};

export const TITLE_COLUMN: Column<Notification> = {
  header: "Notification",
  kind: "main",
  cell: (notification) => (
    <>
      <AppLink to="./notifications/$notificationId" params={{ notificationId: notification.id }} className="clip">
        {titleOf(notification)}
      </AppLink>
      <small className="clip">{[notification.audience, notification.campaign].filter(Boolean).join(" · ")}</small>
    </>
  ),
};

const STATUS_COLUMN: Column<Notification> = {
  header: "Status",
  cell: (notification) => <StatusBadge {...notification} />,
};

const CREATED_COLUMN: Column<Notification> = {
  header: "Created",
  kind: "number",
  cell: ({ createdAt }) => <Time at={createdAt} />,
};

const COLUMNS: Column<Notification>[] = [
  TITLE_COLUMN,
  STATUS_COLUMN,
  {
    header: "Sent",
    kind: "number",
    cell: ({ counts }) => (
      <>
        {formatNumber(counts.sent)} <span className="muted">of {formatNumber(counts.targeted)}</span>
      </>
    ),
  },
  { header: "Failed", kind: "number", cell: ({ counts }) => formatNumber(counts.failed) },
  { header: "Clicked", kind: "number", cell: ({ counts }) => formatNumber(counts.clicked) },
  CREATED_COLUMN,
];

export function NotificationsPage(): ReactNode {
  const { status, kind, q, campaign, from, to } = useSearch({ from: "/shell/apps/$appId/notifications" });
  const query = { status, kind, search: q, campaign, ...toInstants({ from, to }) };
  // A search reads far more than it shows.
  const poll = ({ data }: PageOf<Notification>): number => (q ? 60_000 : data.some(isUnderWay) ? 2000 : 15_000);
  const pages = usePages(useApp().api, "/notifications", { query, poll });
  const actions = (
    <>
      <SelectFilter name="kind" label="Kind" options={KINDS} />
      <SelectFilter name="status" label="Status" options={filterOptions("Any status", STATUS_TONES)} />
      <ComposeLink />
    </>
  );
  const empty = Object.values(query).some(Boolean) ? (
    <Empty title="No notification matches" />
  ) : (
    <Empty title="Nothing sent yet">What you send from here or through the API is listed with its progress.</Empty>
  );
  return (
    <Page title="Notifications" actions={actions}>
      <HistoryFilters />
      <PagedTable label="Notifications" pages={pages} columns={COLUMNS} rowKey={({ id }) => id} empty={empty} />
    </Page>
  );
}

import type { Notification } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { Card, Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { describeTiming } from "../../format.ts";
import { NotificationActions } from "../notifications/actions.tsx";
import { TITLE_COLUMN } from "../notifications/notifications.tsx";
import { Rules } from "./rules.tsx";
import { SkippedForLimit } from "./skipped-for-limit.tsx";

const COLUMNS: Column<Notification>[] = [
  TITLE_COLUMN,
  { header: "Goes out", cell: describeTiming },
  {
    header: "Actions",
    kind: "actions",
    cell: (notification) => <NotificationActions notification={notification} opener="quiet" />,
  },
];

export function SchedulesPage(): ReactNode {
  const { app, api } = useApp();
  const waiting = usePages(api, "/notifications", { query: { status: "scheduled" }, poll: () => 15_000 });
  const nothingWaits = (
    <Empty title="Nothing is waiting">
      Choose a time in <AppLink to="./compose">Compose</AppLink> to send later.
    </Empty>
  );
  return (
    <Page title="Schedules">
      <SkippedForLimit />
      <Card title="Scheduled sends" description="Each goes out once, and counts toward the plan when it does.">
        <PagedTable
          label="Scheduled sends"
          pages={waiting}
          columns={COLUMNS}
          rowKey={({ id }) => id}
          empty={nothingWaits}
        />
      </Card>
      <Rules
        title="Recurring schedules"
        description="One rule for a whole audience. A user's own reminders are on that user's page."
        noun="schedule"
        zone={app.timezone}
      />
    </Page>
  );
}

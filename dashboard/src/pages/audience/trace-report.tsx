import type { Obstacle, TraceItem, TraceOutcome } from "@shirase/contract/trace";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { Badge, Card, Time, type Tone } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { LatestRuns } from "../journeys/runs.tsx";
import { Fate, OutcomeBadge, titleOf } from "../notifications/status.tsx";
import { DeviceLink, UserLink } from "./links.tsx";
import { describePreferences } from "./preferences.ts";

export type Subject = { userId: string } | { subscriptionId: string };

const REFRESH_MS = 5000;

const WITHOUT_DELIVERY: Partial<Record<TraceOutcome, [label: string, tone: Tone]>> = {
  scheduled: ["Scheduled", "warn"],
  pending: ["Pending", "info"],
  inbox_only: ["Inbox only", "info"],
};

function Outcome({ outcome, deliveries }: TraceItem): ReactNode {
  const furthest = deliveries.filter((delivery) => delivery.outcome === outcome);
  const shown = furthest.find(({ clicked }) => clicked) ?? furthest.find(({ displayed }) => displayed) ?? furthest[0];
  if (shown) return <OutcomeBadge {...shown} />;
  const [label, tone] = WITHOUT_DELIVERY[outcome] ?? ["No push", "neutral"];
  return <Badge tone={tone}>{label}</Badge>;
}

function WhatHappened({ reason, fix, inferred, inbox, deliveries }: TraceItem): ReactNode {
  return (
    <div className="stack tight fates">
      {deliveries.length === 0 && (
        <div>
          {reason} {inferred && <span className="muted">(inferred from how things are now)</span>}
          {fix && <small>{fix}</small>}
        </div>
      )}
      {deliveries.map((delivery) => (
        <div key={delivery.subscriptionId}>
          <DeviceLink id={delivery.subscriptionId} /> <Fate {...delivery} />
        </div>
      ))}
      {inbox && <small>An entry is stored in their inbox.</small>}
    </div>
  );
}

const COLUMNS: Column<TraceItem>[] = [
  {
    header: "Notification",
    kind: "main",
    cell: (item) => (
      <>
        <AppLink to="./notifications/$notificationId" params={{ notificationId: item.notificationId }}>
          {titleOf(item)}
        </AppLink>
        <small>
          <Time at={item.sendAt} /> · {item.audience}
        </small>
      </>
    ),
  },
  { header: "Outcome", cell: (item) => <Outcome {...item} /> },
  { header: "What happened", kind: "main", cell: (item) => <WhatHappened {...item} /> },
];

const rowKey = ({ notificationId }: TraceItem, index: number): string => `${notificationId} ${index}`;
const poll = ({ data }: { data: TraceItem[] }): number | false =>
  data.some(({ outcome }) => outcome === "pending" || outcome === "scheduled") && REFRESH_MS;

function Obstacles({ subject, obstacles }: { subject: Subject; obstacles: Obstacle[] }): ReactNode {
  const who = "userId" in subject && (
    <>
      <UserLink id={subject.userId} />:{" "}
    </>
  );
  if (obstacles.length === 0)
    return <Notice tone="good">{who}No pause, quiet hours or category holds pushes back.</Notice>;
  return (
    <Notice tone="warn">
      {obstacles.map(({ code, reason, fix, subscriptionId, preferences }) => (
        <div key={`${code} ${subscriptionId}`}>
          {subscriptionId === null ? (
            who
          ) : (
            <>
              <DeviceLink id={subscriptionId} />:{" "}
            </>
          )}
          {preferences ? describePreferences(preferences).join() : reason}. {fix}
        </div>
      ))}
    </Notice>
  );
}

function OneNotification({ subject, notificationId }: { subject: Subject; notificationId: string }): ReactNode {
  const pages = usePages(useApp().api, "/trace", { query: { ...subject, notificationId }, poll });
  return (
    <Card title="This notification">
      <PagedTable label="This notification" pages={pages} columns={COLUMNS} rowKey={rowKey} empty={null} />
    </Card>
  );
}

/** The server's answer, as it gave it. */
export function TraceReport({ subject, notificationId }: { subject: Subject; notificationId?: string }): ReactNode {
  const pages = usePages(useApp().api, "/trace", { query: { ...subject, limit: 20 }, poll });
  return (
    <>
      {pages.query.data && <Obstacles subject={subject} obstacles={pages.query.data.obstacles} />}
      {notificationId && <OneNotification subject={subject} notificationId={notificationId} />}
      <LatestRuns runs={pages.query.data?.journeys ?? []} />
      <Card
        title="Recent notifications"
        description="Sent but not seen? The device was offline, in a focus mode, or has the browser's notifications turned off."
      >
        <PagedTable
          label="Recent notifications"
          pages={pages}
          columns={COLUMNS}
          rowKey={rowKey}
          empty={<Empty title="Nothing was addressed to them lately" />}
        />
      </Card>
    </>
  );
}

import type { Counts, Delivery, Notification } from "@shirase/contract/notifications";
import type { NotificationDetail } from "@shirase/contract/notify";
import { useLocation, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useGet, usePages } from "../../api/queries.ts";
import { Bar } from "../../components/bars.tsx";
import { SelectFilter, TextFilter } from "../../components/filters.tsx";
import { Badge, Card, Page } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber, formatShare } from "../../format.ts";
import { DeviceLink, UserLink } from "../audience/links.tsx";
import { DuplicateLink } from "../compose/compose-link.tsx";
import { NotificationActions } from "./actions.tsx";
import { Details, Translations } from "./details.tsx";
import { LiftCard } from "./lift.tsx";
import { Reactions } from "./reactions.tsx";
import { Restraint } from "./restraint.tsx";
import { SkipReasonsCard } from "./skip-reasons.tsx";
import { Fate, filterOptions, isUnderWay, OUTCOME_TONES, OutcomeBadge, titleOf } from "./status.tsx";
import { Variants } from "./variants.tsx";

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** What the API warned of when it accepted the send. */
    warnings?: string[];
  }
}

const NOT_SENT = ["pending", "failed", "gone", "skipped", "missed"] as const;

function Funnel({ counts }: { counts: Counts }): ReactNode {
  const { trackDisplays, trackClicks } = useApp().app;
  const steps = [
    ["targeted", "Targeted", true],
    ["sent", "Sent", true],
    ["displayed", "Shown", trackDisplays],
    ["clicked", "Clicked", trackClicks],
  ] as const;
  const others = NOT_SENT.filter((outcome) => counts[outcome] > 0);
  return (
    <Card title="From targeted to clicked">
      {steps.map(([step, label, tracked]) => (
        <Bar
          key={step}
          label={label}
          share={counts[step] / counts.targeted}
          tone={step === "clicked" ? "good" : "info"}
        >
          {tracked || counts[step] > 0 ? (
            <>
              {formatNumber(counts[step])}{" "}
              {step !== "targeted" && <small>{formatShare(counts[step], counts.targeted)}</small>}
            </>
          ) : (
            <small>not tracked</small>
          )}
        </Bar>
      ))}
      {others.length > 0 && (
        <div className="labels">
          {others.map((outcome) => (
            <Badge key={outcome} tone={OUTCOME_TONES[outcome]}>
              {formatNumber(counts[outcome])} {outcome}
            </Badge>
          ))}
        </div>
      )}
    </Card>
  );
}

const COLUMNS: Column<Delivery>[] = [
  { header: "Device", cell: ({ subscriptionId }) => <DeviceLink id={subscriptionId} /> },
  { header: "User", cell: ({ userId }) => <UserLink id={userId} /> },
  { header: "Outcome", cell: (delivery) => <OutcomeBadge {...delivery} /> },
  { header: "What happened", kind: "main", cell: (delivery) => <Fate {...delivery} /> },
];

const VARIANT_COLUMN: Column<Delivery> = { header: "Variant", cell: ({ variant }) => variant ?? "–" };

function whyEmpty(status: Notification["status"], forOnePerson: boolean): string {
  if (status === "done") return `No device ${forOnePerson ? "of theirs " : ""}was in the audience`;
  if (status === "canceled") return `It was canceled before it reached ${forOnePerson ? "them" : "anyone"}`;
  return status === "sending" && forOnePerson ? "No device of theirs is in the audience so far" : "No deliveries yet";
}

function Log({ notification: { id, status, counts, variants } }: { notification: NotificationDetail }): ReactNode {
  const { outcome, q = "" } = useSearch({ from: "/shell/apps/$appId/notifications/$notificationId" });
  const person = /^sub_\d+$/.test(q) ? { subscriptionId: q } : { userId: q };
  const pages = usePages(useApp().api, "/notifications/:id/deliveries", {
    params: { id },
    query: { outcome, ...person },
  });
  const { refetch } = pages.query;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the log changes exactly when the polled counts do
  useEffect(() => void refetch(), [counts, status, refetch]);
  const filters = (
    <>
      <TextFilter name="q" label="User id or device id" />
      <SelectFilter name="outcome" label="Outcome" options={filterOptions("Any outcome", OUTCOME_TONES)} />
    </>
  );
  const lookUp = (
    <AppLink to="./trace" search={{ q, notification: id }} className="button">
      Look them up
    </AppLink>
  );
  return (
    <Card title="Delivery log" actions={filters}>
      <PagedTable
        label="Deliveries"
        pages={pages}
        columns={variants ? COLUMNS.toSpliced(2, 0, VARIANT_COLUMN) : COLUMNS}
        rowKey={({ subscriptionId }, index) => `${subscriptionId} ${index}`}
        empty={
          <Empty title={outcome ? "No delivery has this outcome" : whyEmpty(status, q !== "")} action={q && lookUp} />
        }
      />
    </Card>
  );
}

/** A send into a digest has no wording of its own until the digest closes. */
function headingOf(notification: NotificationDetail): string {
  const { payload, collected } = notification;
  return payload?.digest && !collected ? `For the digest “${payload.digest.key}”` : titleOf(notification);
}

export function NotificationPage(): ReactNode {
  const { notificationId } = useParams({ from: "/shell/apps/$appId/notifications/$notificationId" });
  const { warnings = [] } = useLocation().state;
  const query = useGet(useApp().api, "/notifications/:id", {
    params: { id: notificationId },
    // A lift is worked out anew for each request.
    poll: (notification) => (notification.lift ? 15_000 : isUnderWay(notification) ? 1000 : 10_000),
  });
  return (
    <Page
      title={query.data ? headingOf(query.data) : "Notification"}
      back={<AppLink to="./notifications">Notifications</AppLink>}
      actions={
        query.data && (
          <>
            <DuplicateLink notification={query.data} />
            <NotificationActions notification={query.data} />
          </>
        )
      }
    >
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Loaded query={query}>
        {(notification) => (
          <>
            <div className="columns">
              <Funnel counts={notification.counts} />
              <Details notification={notification} />
            </div>
            {notification.counts.skipped > 0 && <SkipReasonsCard notification={notification} />}
            <Reactions notification={notification} />
            <Variants notification={notification} />
            <LiftCard notification={notification} />
            <Restraint notification={notification} />
            <Translations locales={notification.payload?.locales} />
            <Log notification={notification} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

import type { AudienceHealth } from "@shirase/contract/reports";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Card, Time } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatDate, formatInstant, formatNumber, formatShare, SERVICE_NAMES } from "../../format.ts";

type Send = AudienceHealth["sends"][number];
type Week = AudienceHealth["weeks"][number];

export function ThrottleWarning(): ReactNode {
  const { data } = useGet(useApp().api, "/reports/audience");
  return data?.throttled.map(({ service, until }) => (
    <Notice key={service} tone="warn">
      {service === "other" ? "A push service" : `${SERVICE_NAMES[service]}'s push service`} has asked this app to wait,
      most recently until {formatInstant(until)}. Its pushes are held meanwhile. If this goes on, send less often, or
      spread large sends over time.
    </Notice>
  ));
}

const SEND_COLUMNS: Column<Send>[] = [
  {
    header: "Send",
    kind: "main",
    cell: ({ id, title, sentAt }) => (
      <>
        <AppLink to="./notifications/$notificationId" params={{ notificationId: id }} dir="auto">
          {title ?? id}
        </AppLink>
        <small>
          <Time at={sentAt} />
        </small>
      </>
    ),
  },
  { header: "Sent", kind: "number", cell: ({ sent }) => formatNumber(sent) },
  { header: "Click rate", kind: "number", cell: ({ clicked, sent }) => formatShare(clicked, sent) },
  { header: "Unsubscribed", kind: "number", cell: ({ unsubscribed }) => formatNumber(unsubscribed) },
  { header: "Found gone", kind: "number", cell: ({ gone }) => (gone === null ? "Not yet known" : formatNumber(gone)) },
];

const WEEK_COLUMNS: Column<Week>[] = [
  { header: "Week from", kind: "main", cell: ({ from }) => formatDate(from) },
  { header: "Sent", kind: "number", cell: ({ sent }) => formatNumber(sent) },
  {
    header: "For each subscriber",
    kind: "number",
    cell: ({ sent, subscribers }) => (subscribers > 0 ? (sent / subscribers).toFixed(1) : "–"),
  },
  { header: "Click rate", kind: "number", cell: ({ clicked, sent }) => formatShare(clicked, sent) },
];

function Health({ sends, weeks }: AudienceHealth): ReactNode {
  const busy = weeks.filter(({ sent }) => sent > 0).toReversed();
  return (
    <>
      {sends.length > 0 && (
        <Card
          title="Devices lost after each send"
          description="A device that blocks your site is found gone only by the next send, which may have had another audience."
        >
          <Table label="Devices lost after each send" rows={sends} rowKey={({ id }) => id} columns={SEND_COLUMNS} />
        </Card>
      )}
      {busy.length > 0 && (
        <Card
          title="Click rate against volume"
          description="If the rate falls as you send more, send less: Chrome limits sites that send much and are clicked little."
        >
          <Table label="Click rate against volume" rows={busy} rowKey={({ from }) => from} columns={WEEK_COLUMNS} />
        </Card>
      )}
    </>
  );
}

export function AudienceHealthCards(): ReactNode {
  return <Loaded query={useGet(useApp().api, "/reports/audience")}>{(health) => <Health {...health} />}</Loaded>;
}

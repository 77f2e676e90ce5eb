import { describeTrigger } from "@shirase/contract/journey-words";
import type { JourneySummary } from "@shirase/contract/journeys";
import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { Badge, Card, Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber } from "../../format.ts";

export function JourneyStatus({ enabled }: JourneySummary): ReactNode {
  return <Badge tone={enabled ? "good" : "neutral"}>{enabled ? "Enabled" : "Disabled"}</Badge>;
}

const COUNTS = { Entered: "entered", "In it now": "active", Completed: "completed", Exited: "exited" } as const;

const COLUMNS: Column<JourneySummary>[] = [
  {
    header: "Journey",
    kind: "main",
    cell: ({ label, trigger }) => (
      <>
        <AppLink to="./journeys/edit" search={{ label }}>
          <strong>{label}</strong>
        </AppLink>
        <small>{describeTrigger(trigger)}</small>
      </>
    ),
  },
  { header: "Status", cell: (journey) => <JourneyStatus {...journey} /> },
  ...Object.entries(COUNTS).map(
    ([header, count]): Column<JourneySummary> => ({
      header,
      kind: "number",
      cell: ({ runs }) => formatNumber(runs[count]),
    }),
  ),
];

export function JourneysPage(): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/journeys");
  const create = canEdit && (
    <AppLink to="./journeys/edit" className="button primary">
      New journey
    </AppLink>
  );
  return (
    <Page
      title="Journeys"
      description="Pushes that send themselves, after an event or a first subscription."
      actions={create}
    >
      <PagedTable
        label="Journeys"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ label }) => label}
        empty={<Empty title="No journeys" />}
      />
      {canEdit && (
        <Card title="Start from a ready one">
          <div className="columns">
            {Object.entries(READY_JOURNEYS).map(([from, { name, about }]) => (
              <div key={from} className="inset ready-journey">
                <AppLink to="./journeys/edit" search={{ from }}>
                  <strong>{name}</strong>
                </AppLink>
                <small>{about}</small>
              </div>
            ))}
          </div>
        </Card>
      )}
    </Page>
  );
}

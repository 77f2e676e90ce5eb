import { describePlace } from "@shirase/contract/journey-words";
import type { JourneyRun } from "@shirase/contract/journeys";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { Badge, Card, Time, type Tone } from "../../components/page.tsx";
import { type Column, PagedTable, Table } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { capitalize } from "../../format.ts";

const TONES: Partial<Record<JourneyRun["status"], Tone>> = { waiting: "info", completed: "good" };

const COLUMNS: Column<JourneyRun>[] = [
  {
    header: "Journey",
    kind: "main",
    cell: ({ journey, startedAt, key, test, subscriptionId }) => (
      <>
        <AppLink to="./journeys/edit" search={{ label: journey }}>
          {journey}
        </AppLink>
        <small>
          <Time at={startedAt} />
          {[test && "a test", key, subscriptionId]
            .map((fact) => fact && ` · ${fact}`)
            .filter(Boolean)
            .join("")}
        </small>
      </>
    ),
  },
  { header: "Status", cell: ({ status }) => <Badge tone={TONES[status]}>{capitalize(status)}</Badge> },
  {
    header: "Where it stands",
    kind: "main",
    cell: ({ reason, step, version, nextAt }) => (
      <>
        {reason}
        <small>
          {capitalize(describePlace(step))} of version {version}
          {nextAt && (
            <>
              . The wait ends <Time at={nextAt} />
            </>
          )}
        </small>
      </>
    ),
  },
];

const TABLE = { label: "Journeys", columns: COLUMNS, rowKey: ({ id }: JourneyRun): string => id };

export function LatestRuns({ runs }: { runs: JourneyRun[] }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <Card title="Journeys">
      <Table {...TABLE} rows={runs} />
    </Card>
  );
}

export function UserRuns({ userId }: { userId: string }): ReactNode {
  const pages = usePages(useApp().api, "/users/:userId/journeys", { params: { userId }, query: { limit: 10 } });
  return (
    <Card title="Journeys">
      <PagedTable {...TABLE} pages={pages} empty={<p className="muted">They have been in none lately.</p>} />
    </Card>
  );
}

import type { Filter } from "@shirase/contract/filters";
import type { AudienceSample } from "@shirase/contract/segments";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Card, Time } from "../../components/page.tsx";
import { Loading } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { SERVICE_NAMES } from "../../format.ts";
import { DeviceLink, UserLink } from "../audience/links.tsx";
import { hasGaps } from "./filter-draft.ts";
import { LiveCount } from "./live-count.tsx";

const COLUMNS: Column<AudienceSample["data"][number]>[] = [
  { header: "User", kind: "main", cell: ({ userId }) => <UserLink id={userId} /> },
  { header: "Device", cell: ({ id }) => <DeviceLink id={id} /> },
  { header: "Service", cell: ({ service }) => SERVICE_NAMES[service] },
  { header: "Country", cell: ({ country }) => country ?? "–" },
  { header: "Language", cell: ({ locale }) => locale ?? "–" },
  { header: "Last visit", cell: ({ lastSeenAt }) => (lastSeenAt ? <Time at={lastSeenAt} /> : "–") },
];

function Sample({ where }: { where: Filter }): ReactNode {
  const { api } = useApp();
  const asked = useSettled(JSON.stringify(where));
  const { data: sample, error } = useQuery({
    queryKey: [api.prefix, "sample", asked],
    queryFn: () => api.post("/audience/sample", { body: { to: { where: JSON.parse(asked) } } }),
  });
  if (error) return <p className="muted">No sample can be shown.</p>;
  if (!sample || asked !== JSON.stringify(where)) return <Loading />;
  const { data, complete } = sample;
  if (data.length === 0)
    return (
      <p className="muted">{complete ? "Nobody matches now." : "None of the devices that were searched matches."}</p>
    );
  return (
    <>
      <Table label="Devices that match" rows={data} columns={COLUMNS} rowKey={({ id }) => id} />
      {!complete && <p className="muted">These are the oldest few.</p>}
    </>
  );
}

/** How many devices a filter reaches now, and some of them. */
export function Matches({ where }: { where: Filter | undefined }): ReactNode {
  const ready = where && !hasGaps(where);
  return (
    <Card title="Who matches now" actions={ready && <LiveCount audience={{ to: { where } }} />}>
      {ready ? <Sample where={where} /> : <p className="muted">Fill in each condition to see who matches.</p>}
    </Card>
  );
}

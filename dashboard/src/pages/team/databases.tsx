import type { OperatorTeam } from "@shirase/contract/accounts";
import { formatBytes } from "@shirase/contract/bytes";
import type { MoveProgress, OperatorDatabase } from "@shirase/contract/databases";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { SelectField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Badge, Card, Time } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { formatNumber, formatRelative, formatShare, plural } from "../../format.ts";

const D1_BYTES = 10e9;
const POLL_COPYING = 2000;
const POLL_PURGING = 30_000;

function useDatabases(): UseQueryResult<{ data: OperatorDatabase[] }> {
  return useGet(rootApi, "/operator/databases");
}

const COLUMNS: Column<OperatorDatabase>[] = [
  {
    header: "Database",
    kind: "main",
    cell: ({ id, dedicated, spare, reachable }) => (
      <>
        <strong>Database {id}</strong> {dedicated && <Badge tone="info">Dedicated</Badge>}
        {spare && <Badge>Spare</Badge>} {reachable === false && <Badge tone="bad">Not answering</Badge>}
      </>
    ),
  },
  { header: "Teams", kind: "number", cell: ({ teams }) => formatNumber(teams) },
  { header: "Size", kind: "number", cell: ({ bytes }) => formatBytes(bytes) },
  { header: "Of 10 GB", kind: "number", cell: ({ bytes }) => formatShare(bytes, D1_BYTES) },
  {
    header: "Growth a day",
    kind: "number",
    cell: ({ bytesPerDay }) => (bytesPerDay === null ? "–" : formatBytes(bytesPerDay, "exceptZero")),
  },
  {
    header: "Cron ran",
    kind: "number",
    cell: ({ cronAt, reachable }) => (cronAt ? <Time at={cronAt} /> : reachable ? "Never" : "–"),
  },
];

/** `places` says where the listed teams are. The list asks every database, so it is read again only when that changes. */
export function Databases({ places }: { places: string }): ReactNode {
  const query = useDatabases();
  const { refetch } = query;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change of `places` is the reason to ask again
  useEffect(() => void refetch({ cancelRefetch: false }), [places]);
  return (
    <Card title="Databases" description="A team can move to a spare one. To add some, deploy with --databases.">
      <Loaded query={query}>
        {({ data }) => <Table label="Databases" rows={data} columns={COLUMNS} rowKey={({ id }) => String(id)} />}
      </Loaded>
    </Card>
  );
}

function describeStep({ step, rows, purgeAt }: MoveProgress): string {
  if (step === "copying") return `Copied ${plural(rows, "row")}`;
  if (step === "comparing") return `Compared ${plural(rows, "row")}`;
  if (step === "catching_up") return "Copying the last changes";
  if (step === "waking") return "Moved. Resuming its work";
  const waits = purgeAt !== null && Date.parse(purgeAt) > Date.now();
  return waits ? `Moved. The old copy is deleted ${formatRelative(purgeAt)}` : "Moved. Deleting the old copy";
}

export function TeamDatabase({ database, moving, move, unreachable }: OperatorTeam): ReactNode {
  return (
    <>
      {database} {moving && <Badge tone="info">Moving to {move?.to}</Badge>}{" "}
      {unreachable && <Badge tone="bad">Not answering</Badge>}
      {move && <small>{describeStep(move)}</small>}
      {move?.error && <small>Failed, and will be tried again. {move.error}</small>}
    </>
  );
}

export function pollMoves({ data }: { data: OperatorTeam[] }): number | false {
  const steps = data.flatMap(({ move }) => move?.step ?? []);
  return steps.length > 0 && (steps.every((step) => step === "purging") ? POLL_PURGING : POLL_COPYING);
}

export function MoveTeam({ id, name, move }: OperatorTeam): ReactNode {
  const spares = useDatabases().data?.data.filter(({ spare }) => spare) ?? [];
  if (move || spares.length === 0) return null;
  const start = (values: Values): Promise<OperatorTeam> =>
    rootApi.post("/operator/teams/:teamId/move", {
      params: { teamId: id },
      body: { database: Number(values.text("database")) },
    });
  const done = `The move of ${name} has started.`;
  return (
    <DialogButton
      label="Move"
      opener="quiet"
      title={`Move ${name}`}
      submit="Start the move"
      done={done}
      onSubmit={start}
    >
      <p>
        The team goes on working, and its writes wait a few seconds at the end. The database then takes no other team. A
        move cannot be stopped or taken back.
      </p>
      <SelectField
        label="To"
        name="database"
        options={Object.fromEntries(spares.map((spare) => [spare.id, `Database ${spare.id}`]))}
      />
    </DialogButton>
  );
}

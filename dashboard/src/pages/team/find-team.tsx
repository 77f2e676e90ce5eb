import type { FoundApp, FoundApps } from "@shirase/contract/operator-tools";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { rootApi } from "../../api/client.ts";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Badge, Card } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";

const COLUMNS: Column<FoundApp>[] = [
  {
    header: "App",
    kind: "main",
    cell: ({ name, siteUrl, deleted }) => (
      <>
        <strong>{name}</strong> {deleted && <Badge>Deleted</Badge>}
        <small>{siteUrl}</small>
      </>
    ),
  },
  {
    header: "Team",
    cell: ({ teamId, teamName }) => (
      <Link to="/operator" search={{ search: teamId }}>
        {teamName}
      </Link>
    ),
  },
];

/** Goes on through the databases until one has a match. */
async function find(search: string, cursor?: string): Promise<FoundApps> {
  const found = await rootApi.post("/operator/find", { body: { search, cursor } });
  if (found.data.length > 0 || found.nextCursor === null) return found;
  const later = await find(search, found.nextCursor);
  return { ...later, unreachableDatabases: [...found.unreachableDatabases, ...later.unreachableDatabases] };
}

function Results({ data, nextCursor, unreachableDatabases }: FoundApps): ReactNode {
  return (
    <>
      {unreachableDatabases.length > 0 && (
        <Notice tone="warn">Not searched, for want of a response: database {unreachableDatabases.join(", ")}.</Notice>
      )}
      {data.length > 0 ? (
        <Table label="Apps found" rows={data} columns={COLUMNS} rowKey={({ id }) => id} />
      ) : (
        <Empty title="No app matches" />
      )}
      {nextCursor && <p className="muted">There may be more. Search for more of the site's name.</p>}
    </>
  );
}

/** Unlike the list's filter, it keeps what is typed out of the URL, since that may be a secret key. */
export function FindTeam(): ReactNode {
  const [found, setFound] = useState<FoundApps>();
  const submit = async (values: Values): Promise<void> => {
    setFound(undefined);
    setFound(await find(values.text("search")));
  };
  return (
    <Card title="Trace a report" description="Find the team behind a site, an app or a leaked key.">
      <Form submit="Find" variant="plain" onSubmit={submit}>
        <TextField label="Site, app or key" name="search" autoComplete="off" />
      </Form>
      {found && <Results {...found} />}
    </Card>
  );
}

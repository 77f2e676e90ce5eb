import type { AuditEntry } from "@shirase/contract/audit";
import { APP_ACTIONS, TEAM_ACTIONS } from "@shirase/contract/audit-actions";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { Card, Page, Time } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useMember } from "../../current-member.ts";
import { describeActor } from "./describe-actor.ts";
import { NoTeam } from "./no-team.tsx";

const WORDS: Record<string, string> = { ...TEAM_ACTIONS, ...APP_ACTIONS };

function Entries({ teamId }: { teamId: string }): ReactNode {
  const { apps } = useMember();
  const pages = usePages(rootApi, "/teams/:teamId/audit", { params: { teamId } });
  const particulars = ({ target, targetEmail, appId, detail }: AuditEntry): string =>
    [targetEmail ?? (target === teamId || target === appId ? null : target), detail].filter(Boolean).join(" · ");
  const columns: Column<AuditEntry>[] = [
    {
      header: "What",
      kind: "main",
      cell: (entry) => (
        <>
          <strong>{WORDS[entry.action] ?? entry.action}</strong>
          <small>{particulars(entry)}</small>
        </>
      ),
    },
    { header: "Who", cell: ({ actor }) => describeActor(actor) },
    { header: "App", cell: ({ appId }) => apps.find(({ id }) => id === appId)?.name ?? appId ?? "–" },
    { header: "When", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  return (
    <Card title="Changes and exports" description="Who sent a notification is on its own page.">
      <PagedTable
        label="Audit log"
        pages={pages}
        columns={columns}
        rowKey={({ id }) => id}
        empty={<Empty title="Nothing has been recorded yet" />}
      />
    </Card>
  );
}

export function AuditPage(): ReactNode {
  const { team } = useMember();
  if (!team) return <NoTeam />;
  return (
    <Page title="Audit" description={`Who did what in ${team.name}.`}>
      {team.role === "owner" ? <Entries teamId={team.id} /> : <Notice>Only an owner can read the audit log.</Notice>}
    </Page>
  );
}

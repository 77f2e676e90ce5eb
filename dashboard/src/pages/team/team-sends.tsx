import type { OperatorTeam } from "@shirase/contract/accounts";
import type { TeamSend } from "@shirase/contract/operator-tools";
import { type ReactNode, useState } from "react";
import { rootApi } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { formatNumber } from "../../format.ts";

const COLUMNS: Column<TeamSend>[] = [
  {
    header: "Notification",
    kind: "main",
    // Its link stays text: it may be what was reported.
    cell: ({ title, body, url, appName }) => (
      <>
        <strong dir="auto">{title ?? "No text is kept"}</strong>
        <small dir="auto">{body}</small>
        <small>{url ? `${appName} · ${url}` : appName}</small>
      </>
    ),
  },
  { header: "Sent", kind: "number", cell: ({ sent }) => formatNumber(sent) },
  { header: "Created", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

type Team = Pick<OperatorTeam, "id" | "name">;

export function TeamSends({ team, onClose }: { team: Team; onClose: () => void }): ReactNode {
  const [asked, setAsked] = useState(false);
  const request = { params: { teamId: team.id }, query: { limit: 10 }, enabled: asked };
  const pages = usePages(rootApi, "/operator/teams/:teamId/sends", request);
  return (
    <Dialog title={`Recent sends of ${team.name}`} onClose={onClose}>
      <p className="muted">The team's audit log records that the operator looked.</p>
      {asked ? (
        <PagedTable
          label="Recent sends"
          pages={pages}
          columns={COLUMNS}
          rowKey={({ id }) => id}
          empty={<Empty title="It has sent nothing lately" />}
        />
      ) : (
        <Button variant="primary" onClick={() => setAsked(true)}>
          Show them
        </Button>
      )}
    </Dialog>
  );
}

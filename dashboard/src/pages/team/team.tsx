import type { Member, Role, TeamSummary } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import { Card, Page, Time } from "../../components/page.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { restartAt, useMember } from "../../current-member.ts";
import { capitalize } from "../../format.ts";
import { DeleteTeam } from "./delete-team.tsx";
import { Invitations, RoleField } from "./invitations.tsx";
import { NewTeamButton, NoTeam } from "./no-team.tsx";

function MemberActions({ team, member }: { team: TeamSummary; member: Member }): ReactNode {
  const isMe = member.id === useMember().account.id;
  const path = "/teams/:teamId/members/:memberId";
  const params = { teamId: team.id, memberId: member.id };
  const leave = (): Promise<never> => rootApi.post("/teams/:teamId/leave", { params }).then(() => restartAt("/"));
  return (
    <>
      {team.role === "owner" && (
        <DialogButton
          label="Change role"
          opener="quiet"
          title={`Change the role of ${member.name}`}
          submit="Save"
          editing
          onSubmit={(values) => rootApi.patch(path, { params, body: { role: values.text("role") as Role } })}
          done={({ name, role }) => `Saved. ${name} has the role of ${role}.`}
        >
          <RoleField initial={member.role} />
        </DialogButton>
      )}
      {team.role === "owner" && !isMe && (
        <DialogButton
          label="Remove"
          opener="quiet"
          title={`Remove ${member.name}?`}
          submit="Remove from the team"
          variant="danger"
          done="Removed"
          onSubmit={() => rootApi.delete(path, { params })}
        >
          <p>They lose access at once. API keys that they know keep working until you revoke them.</p>
        </DialogButton>
      )}
      {isMe && (
        <DialogButton
          label="Leave"
          opener="quiet"
          title={`Leave ${team.name}?`}
          submit="Leave the team"
          variant="danger"
          onSubmit={leave}
        >
          <p>You will need a new invitation to come back.</p>
        </DialogButton>
      )}
    </>
  );
}

function Members({ team }: { team: TeamSummary }): ReactNode {
  const pages = usePages(rootApi, "/teams/:teamId/members", { params: { teamId: team.id } });
  const columns: Column<Member>[] = [
    {
      header: "Member",
      kind: "main",
      cell: ({ name, email }) => (
        <>
          <strong>{name}</strong>
          <small>{email}</small>
        </>
      ),
    },
    { header: "Role", cell: ({ role }) => capitalize(role) },
    { header: "Joined", cell: ({ joinedAt }) => <Time at={joinedAt} /> },
    { header: "Actions", kind: "actions", cell: (member) => <MemberActions team={team} member={member} /> },
  ];
  return (
    <Card title="Members">
      <PagedTable label="Members" pages={pages} columns={columns} rowKey={({ id }) => id} empty={null} />
    </Card>
  );
}

export function TeamPage(): ReactNode {
  const { team } = useMember();
  if (!team) return <NoTeam />;
  const rename = (
    <DialogButton
      label="Rename"
      title="Rename the team"
      submit="Save"
      editing
      done="Saved"
      onSubmit={(values) =>
        rootApi.patch("/teams/:teamId", { params: { teamId: team.id }, body: { name: values.text("name") } })
      }
    >
      <TextField label="Team name" name="name" defaultValue={team.name} />
    </DialogButton>
  );
  return (
    <Page
      key={team.id}
      title="Team"
      description={team.name}
      actions={team.role === "owner" ? rename : <NewTeamButton />}
    >
      <Members team={team} />
      {team.role === "owner" && <Invitations teamId={team.id} />}
      {team.role === "owner" && <DeleteTeam team={team} />}
    </Page>
  );
}

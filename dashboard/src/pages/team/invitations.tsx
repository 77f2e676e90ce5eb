import type { CreatedInvitation, Invitation, Role } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { useState } from "react";
import { rootApi } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { CopyBlock } from "../../components/copy.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { SelectField, TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Card, Time } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { capitalize } from "../../format.ts";

const ROLES: Record<Role, string> = {
  viewer: "Viewer: reads everything but secrets",
  editor: "Editor: also sends and manages apps",
  owner: "Owner: also manages the team",
};

export function RoleField({ initial }: { initial: Role }): ReactNode {
  return <SelectField label="Role" name="role" options={ROLES} defaultValue={initial} />;
}

export function Invitations({ teamId }: { teamId: string }): ReactNode {
  const path = "/teams/:teamId/invitations";
  const pages = usePages(rootApi, path, { params: { teamId } });
  const [created, setCreated] = useState<CreatedInvitation>();
  const invite = async (values: Values): Promise<void> =>
    setCreated(
      await rootApi.post(path, {
        params: { teamId },
        body: { email: values.text("email"), role: values.text("role") as Role },
      }),
    );
  const withdraw = async (id: string): Promise<void> => {
    await rootApi.delete(`${path}/:invitationId`, { params: { teamId, invitationId: id } });
    if (created?.id === id) setCreated(undefined);
  };

  const columns: Column<Invitation>[] = [
    { header: "Address", kind: "main", cell: ({ email }) => email },
    { header: "Role", cell: ({ role }) => capitalize(role) },
    { header: "Expires", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
    {
      header: "Actions",
      kind: "actions",
      cell: ({ id, email }) => (
        <DialogButton
          label="Withdraw"
          opener="quiet"
          title={`Withdraw the invitation to ${email}?`}
          submit="Withdraw it"
          variant="danger"
          done="Withdrawn"
          onSubmit={() => withdraw(id)}
        />
      ),
    },
  ];
  const inviteButton = (
    <DialogButton label="Invite someone" opener="primary" title="Invite someone" submit="Invite" onSubmit={invite}>
      <TextField label="E-mail address" name="email" type="email" />
      <RoleField initial="editor" />
    </DialogButton>
  );
  return (
    <Card title="Invitations" actions={inviteButton}>
      {created && (
        <>
          <Notice tone="good">
            {created.emailed
              ? `This link was e-mailed to ${created.email}.`
              : `No e-mail was sent. Pass this link on to ${created.email}.`}{" "}
            It is shown only now.
          </Notice>
          <CopyBlock label="the invitation link" text={created.url} />
        </>
      )}
      <PagedTable
        label="Invitations"
        pages={pages}
        columns={columns}
        rowKey={({ id }) => id}
        empty={<Empty title="No open invitations" />}
      />
    </Card>
  );
}

import type { ReactNode } from "react";
import { rootApi, withParams } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { restartAt, useLoginOptions, useMember } from "../../current-member.ts";

export function NewTeamButton(): ReactNode {
  const ownsOne = useMember().account.teams.some(({ role }) => role === "owner");
  const open = useLoginOptions().data?.signUpOpen;
  const create = async (values: Values): Promise<void> => {
    const team = await rootApi.post("/teams", { body: { name: values.text("name") } });
    await restartAt(withParams("/apps/new", { team: team.id }));
  };
  if (ownsOne || !open) return null;
  return (
    <DialogButton label="Start your own team" title="Start your own team" submit="Create the team" onSubmit={create}>
      <TextField label="Team name" name="name" />
    </DialogButton>
  );
}

export function NoTeam(): ReactNode {
  return (
    <Page title="Team">
      <Empty title="You are in no team" action={<NewTeamButton />}>
        Apps belong to teams. A team's owner can invite you.
      </Empty>
    </Page>
  );
}

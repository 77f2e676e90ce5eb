import type { TeamSummary } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { fieldFault, rootApi } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { restartAt } from "../../current-member.ts";

export function DeleteTeam({ team }: { team: TeamSummary }): ReactNode {
  const remove = async (values: Values): Promise<void> => {
    if (values.text("name") !== team.name.trim()) throw fieldFault("name", "that is not the team's name");
    await rootApi.delete("/teams/:teamId", { params: { teamId: team.id } });
    await restartAt("/");
  };
  const button = (
    <DialogButton
      label="Delete the team"
      title={`Delete ${team.name}?`}
      submit="Delete it for good"
      variant="danger"
      onSubmit={remove}
    >
      <p>
        This cannot be undone. Its apps stop sending, and their subscribers are deleted. Members keep their accounts.
      </p>
      <TextField label="Type the team's name to confirm" name="name" />
    </DialogButton>
  );
  return <Card title="Delete this team" description="With all of its apps and their data." actions={button} />;
}

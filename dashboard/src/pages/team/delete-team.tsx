import type { TeamSummary } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { DeleteCard } from "../../components/delete-card.tsx";

export function DeleteTeam({ team }: { team: TeamSummary }): ReactNode {
  return (
    <DeleteCard
      kind="team"
      name={team.name}
      description="With all of its apps and their data."
      warning="This cannot be undone. Its apps stop sending, and their subscribers are deleted. Members keep their accounts."
      onDelete={() => rootApi.delete("/teams/:teamId", { params: { teamId: team.id } })}
    />
  );
}

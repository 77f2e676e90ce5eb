import type { TeamSummary } from "@shirase/contract/accounts";
import type { App, AppInput } from "@shirase/contract/apps";
import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { useIdempotent } from "../../api/use-idempotent.ts";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useApps, useMember } from "../../current-member.ts";
import { plural } from "../../format.ts";
import { NoTeam } from "../team/no-team.tsx";
import { AppFields, readAppFields } from "./app-fields.tsx";

function NewApp({ team }: { team: TeamSummary }): ReactNode {
  const navigate = useNavigate();
  const { refetch } = useApps();
  const details = useGet(rootApi, "/teams/:teamId", { params: { teamId: team.id } });
  const post = useIdempotent<AppInput & { teamId: string }, App>((request) => rootApi.post("/apps", request));
  // Once submitted the form stays: after a lost response, the app that fills the plan is its own.
  const [submitted, setSubmitted] = useState(false);
  const create = async (values: Values): Promise<void> => {
    setSubmitted(true);
    const app = await post({ ...readAppFields(values), teamId: team.id });
    await refetch();
    await navigate({ to: "/apps/$appId/setup", params: { appId: app.id } });
  };
  return (
    <Loaded query={details}>
      {({ planName, usage: { apps } }) =>
        apps.limit !== null && apps.used >= apps.limit && !submitted ? (
          <Notice tone="warn">
            The {planName} plan has room for {plural(apps.limit, "app")}, and this team has {apps.used}. Delete one, or{" "}
            <Link to="/plan" search={{ team: team.id }}>
              choose a larger plan
            </Link>
            .
          </Notice>
        ) : (
          <div className="card narrow">
            <Form submit="Create the app" onSubmit={create}>
              <AppFields />
            </Form>
          </div>
        )
      }
    </Loaded>
  );
}

export function NewAppPage(): ReactNode {
  const { team, apps } = useMember();
  if (!team) return <NoTeam />;
  return (
    <Page
      title={apps.length > 0 ? "New app" : "Create your first app"}
      description={`An app is one site, with its own subscribers and keys. It will belong to ${team.name}.`}
    >
      {team.role === "viewer" ? (
        <Notice>Viewers cannot create apps. An owner of the team can make you an editor.</Notice>
      ) : team.suspended ? (
        <Notice>A suspended team cannot create apps.</Notice>
      ) : (
        <NewApp key={team.id} team={team} />
      )}
    </Page>
  );
}

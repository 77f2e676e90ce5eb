import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { useApps, useMember } from "../../current-member.ts";
import { NoTeam } from "../team/no-team.tsx";
import { AppFields, readAppFields } from "./app-fields.tsx";

export function NewAppPage(): ReactNode {
  const { team, apps } = useMember();
  const navigate = useNavigate();
  const { refetch } = useApps();
  if (!team) return <NoTeam />;

  const create = async (values: Values): Promise<void> => {
    const app = await rootApi.post("/apps", { body: { ...readAppFields(values), teamId: team.id } });
    await refetch();
    await navigate({ to: "/apps/$appId/setup", params: { appId: app.id } });
  };
  return (
    <Page
      title={apps.length > 0 ? "New app" : "Create your first app"}
      description={`An app is one site, with its own subscribers and keys. It will belong to ${team.name}.`}
    >
      {team.role === "viewer" ? (
        <Notice>Viewers cannot create apps. An owner of the team can make you an editor.</Notice>
      ) : (
        <div className="card narrow">
          <Form submit="Create the app" onSubmit={create}>
            <AppFields />
          </Form>
        </div>
      )}
    </Page>
  );
}

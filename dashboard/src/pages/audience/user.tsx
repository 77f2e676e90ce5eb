import type { User } from "@shirase/contract/users";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { queryClient, useGet } from "../../api/queries.ts";
import { untilErased } from "../../api/until-erased.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { UserRuns } from "../journeys/runs.tsx";
import { Rules } from "../schedules/rules.tsx";
import { AttributesCard } from "./attributes.tsx";
import { UserDevices } from "./devices.tsx";
import { ExportUser } from "./export-user.tsx";
import { UserEvents } from "./recent-events.tsx";
import { UserInbox } from "./user-inbox.tsx";
import { Profile, UserPreferences } from "./user-profile.tsx";
import { UsersPage } from "./users.tsx";

function Actions({ id }: User): ReactNode {
  const { api, canEdit } = useApp();
  const navigate = useAppNavigate();
  const erase = async (): Promise<void> => {
    await untilErased(() => api.delete("/users/:userId", { params: { userId: id } }));
    await navigate({ to: "./users" });
    // Otherwise Back would show the profile until the server has been asked again.
    queryClient.removeQueries({ type: "inactive" });
  };
  return (
    <>
      <AppLink to="./trace" search={{ q: id }} className="button">
        Recent deliveries
      </AppLink>
      {canEdit && <ExportUser id={id} />}
      {canEdit && (
        <DialogButton
          label="Erase"
          title={`Erase ${id}?`}
          submit="Erase the user"
          variant="danger"
          done="Erased"
          onSubmit={erase}
        >
          <p>
            Their devices, attributes, events, preferences, reminders and inbox are deleted, and their id is taken out
            of every send and schedule. An import will not bring them back. This cannot be undone.
          </p>
        </DialogButton>
      )}
    </>
  );
}

function UserDetails({ id }: { id: string }): ReactNode {
  const { app, api } = useApp();
  const query = useGet(api, "/users/:userId", { params: { userId: id } });
  return (
    <Page
      title={id}
      back={<AppLink to="./users">Users</AppLink>}
      actions={query.isSuccess && <Actions {...query.data} />}
    >
      <Loaded query={query}>
        {(user) => (
          <>
            <div className="columns">
              <Profile user={user} />
              <UserPreferences user={user} />
            </div>
            <AttributesCard
              of="user"
              attributes={user.attributes}
              save={(attributes) =>
                api.put("/users/:userId", { params: { userId: id }, body: { attributes, create: false } })
              }
            />
            <UserEvents userId={id} />
            <Rules
              title="Reminders"
              description="This user's own, at their local time."
              noun="reminder"
              userId={id}
              zone={user.timezone ?? user.deviceTimezone ?? app.timezone}
            />
            <UserRuns userId={id} />
            <UserInbox userId={id} />
            <UserDevices userId={id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function UserPage(): ReactNode {
  const { id } = useSearch({ from: "/shell/apps/$appId/users/profile" });
  // Without an id, or with "." or "..", the request would go to the list of users or to the app itself.
  return id && !/^\.\.?$/.test(id) ? <UserDetails key={id} id={id} /> : <UsersPage />;
}

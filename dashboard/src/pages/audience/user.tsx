import type { User } from "@shirase/contract/users";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp } from "../../current-app.tsx";
import { useSearchParams } from "../../search-params.ts";
import { Rules } from "../schedules/rules.tsx";
import { UserDevices } from "./devices.tsx";
import { userPath } from "./links.tsx";
import { UserInbox } from "./user-inbox.tsx";
import { Profile, UserPreferences } from "./user-profile.tsx";
import { UsersPage } from "./users.tsx";

function Actions({ id }: User): ReactNode {
  const { app, api, canEdit } = useApp();
  const navigate = useNavigate();
  const erase = async (): Promise<void> => {
    await api.delete(userPath(id));
    await navigate({ to: `/apps/${app.id}/users` });
  };
  return (
    <>
      <AppLink to="/trace" search={{ q: id }} className="button">
        Recent deliveries
      </AppLink>
      {canEdit && (
        <DialogButton
          label="Erase"
          title={`Erase ${id}?`}
          submit="Erase the user"
          variant="danger"
          done="Erased"
          onSubmit={erase}
        >
          <p>Their devices, preferences, reminders and inbox are deleted. This cannot be undone.</p>
        </DialogButton>
      )}
    </>
  );
}

function UserDetails({ id }: { id: string }): ReactNode {
  const { app, api } = useApp();
  const query = useGet<User>(api, userPath(id));
  return (
    <Page title={id} back={<AppLink to="/users">Users</AppLink>} actions={query.data && <Actions {...query.data} />}>
      <Loaded query={query}>
        {(user) => (
          <>
            <div className="columns">
              <Profile user={user} />
              <UserPreferences user={user} />
            </div>
            <Rules
              title="Reminders"
              description="This user's own, at their local time."
              noun="reminder"
              path={`${userPath(id)}/reminders`}
              zone={user.timezone ?? app.timezone}
            />
            <UserInbox userId={id} />
            <UserDevices userId={id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function UserPage(): ReactNode {
  const [{ id }] = useSearchParams();
  // Without an id, or with "." or "..", the request would go to the list of users or to the app itself.
  return id && !/^\.\.?$/.test(id) ? <UserDetails key={id} id={id} /> : <UsersPage />;
}

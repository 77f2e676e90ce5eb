import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { ApiError, rootApi, withParams } from "../../api/client.ts";
import { Form } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { restartAt, useAccount } from "../../current-member.ts";
import { LogOutButton } from "./credentials.tsx";
import { SignUpForm } from "./sign-up.tsx";

function Join({ token, email, loggedInAs }: { token: string; email: string; loggedInAs?: string }): ReactNode {
  const accept = async (): Promise<void> => {
    const team = await rootApi.post("/invitations/accept", { body: { token } });
    await restartAt(withParams("/", { team: team.id }));
  };
  if (!loggedInAs) return <SignUpForm invitation={{ token, email }} />;
  if (loggedInAs === email) return <Form submit="Accept the invitation" onSubmit={accept} />;
  return (
    <>
      <Notice tone="warn">
        This invitation is for {email}, and you are logged in as {loggedInAs}.
      </Notice>
      <LogOutButton next={withParams("/invite", { token })} />
    </>
  );
}

export function InvitePage(): ReactNode {
  const { token = "" } = useSearch({ from: "/gate/invite" });
  const account = useAccount();
  const invitation = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => rootApi.post("/invitations/preview", { body: { token } }),
    // Signing up uses the invitation up, and the page must not then call it expired.
    staleTime: "static",
  });
  if (invitation.error instanceof ApiError && [400, 404].includes(invitation.error.status)) {
    return (
      <Page
        title="This invitation is no longer open"
        description="It was used, withdrawn or has expired. If you have not joined yet, ask for a new one."
      >
        <Link to="/" className="button primary">
          {account.data ? "Go to the dashboard" : "Log in"}
        </Link>
      </Page>
    );
  }
  const { teamName, role } = invitation.data ?? {};
  return (
    <Page
      title={teamName ? `Join ${teamName}` : "Invitation"}
      description={role && `You are invited with the role of ${role}.`}
    >
      <Loaded query={invitation}>
        {({ email }) => account.isFetched && <Join token={token} email={email} loggedInAs={account.data?.email} />}
      </Loaded>
    </Page>
  );
}

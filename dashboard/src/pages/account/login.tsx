import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Page } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { restartAt, useLoginOptions } from "../../current-member.ts";
import { GitHubButton } from "./credentials.tsx";
import { LoginForm } from "./login-form.tsx";

/** The query's own text is never shown: anyone can write a link to this page. */
const GITHUB_FAILURES = new Map([
  ["SIGN_UP_CLOSED", "Sign-up is closed on this service. Ask a team's owner for an invitation."],
  ["INVALID_INVITATION", "The invitation has expired, or is for another address than your GitHub account's."],
  ["account_not_linked", "An account with that address exists already. Log in with its password."],
  ["unable_to_create_session", "GitHub could not log you in. With two-factor login on, use your password."],
  ["access_denied", "You declined on GitHub, so you are not logged in."],
]);

export function LoginPage(): ReactNode {
  const { next, error } = useSearch({ from: "/gate/login" });
  // An invitation's page has the sign-up form that joins its team, also while sign-up is closed.
  const invitation = /^\/invite\?token=([\w-]+)$/.exec(next ?? "")?.[1];
  const options = useLoginOptions().data;
  return (
    <Page title="Log in">
      {error && (
        <Notice tone="bad">{GITHUB_FAILURES.get(error) ?? "Logging in with GitHub did not work. Try again."}</Notice>
      )}
      <LoginForm onLoggedIn={() => restartAt(next ?? "/")} />
      {options?.github && <GitHubButton next={next ?? "/"} />}
      <p className="row apart">
        <Link to="/forgot-password" search={{ next }}>
          Forgot your password?
        </Link>
        {invitation ? (
          <Link to="/invite" search={{ token: invitation }}>
            Create an account
          </Link>
        ) : (
          options?.signUpOpen && <Link to="/signup">Create an account</Link>
        )}
      </p>
    </Page>
  );
}

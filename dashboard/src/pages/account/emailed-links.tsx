import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { ApiError } from "../../api/client.ts";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useLoginOptions } from "../../current-member.ts";
import { EmailField, NewPasswordField, notEmailed, passwordOf, postAuth } from "./credentials.tsx";

/** A stranger is not told whether an e-mail went out, since that would show who has an account. */
function AskForLink({ path, account }: { path: string; account: string }): ReactNode {
  const [askedFor, setAskedFor] = useState<string>();
  const ask = async (values: Values): Promise<void> => {
    const { emailed } = await postAuth<{ emailed?: boolean }>(path, { email: values.text("email") });
    if (emailed === false) throw notEmailed();
    setAskedFor(values.text("email"));
  };
  if (askedFor) {
    return (
      <Notice>
        If {askedFor} has {account} here, the service has tried to e-mail it a link. If none arrives within a few
        minutes, ask the operator of this service.
      </Notice>
    );
  }
  return (
    <Form submit="Send me a link" onSubmit={ask}>
      <EmailField />
    </Form>
  );
}

export function ForgotPasswordPage(): ReactNode {
  const { next } = useSearch({ from: "/gate/forgot-password" });
  const noEmail = <Notice>This service sends no e-mail. Its operator can make a reset link for you.</Notice>;
  return (
    <Page title="Reset your password">
      <Loaded query={useLoginOptions()}>
        {({ email }) => (email ? <AskForLink path="/request-password-reset" account="an account" /> : noEmail)}
      </Loaded>
      <Link to="/login" search={{ next }}>
        Back to the login
      </Link>
    </Page>
  );
}

export function ResetPasswordPage(): ReactNode {
  const { token = "" } = useSearch({ from: "/gate/reset-password" });
  const navigate = useNavigate();
  const link = useQuery({
    queryKey: ["reset-link", token],
    queryFn: () => postAuth("/check-reset-link", { token }),
    // Saving uses the link up, and the page must not then call it dead.
    staleTime: "static",
  });
  const reset = async (values: Values): Promise<void> => {
    await postAuth("/reset-password", { token, newPassword: passwordOf(values, "newPassword") });
    await navigate({ to: "/login" });
  };
  if (link.error instanceof ApiError && link.error.status === 400) {
    return (
      <Page
        title="This link no longer works"
        description="It was used, has expired, or the password or address has changed since."
      >
        <Link to="/forgot-password" className="button primary">
          Ask for a new link
        </Link>
      </Page>
    );
  }
  return (
    <Page title="Choose a new password">
      <Loaded query={link}>
        {() => (
          <Form submit="Save the password" done="Saved. Log in with your new password." onSubmit={reset}>
            <NewPasswordField label="New password" name="newPassword" />
          </Form>
        )}
      </Loaded>
      <Link to="/forgot-password">Ask for a new link</Link>
    </Page>
  );
}

const ADDRESS_CHANGE_FAILURES = new Map([
  ["ADDRESS_TAKEN", "Another account has that address already."],
  ["CHANGE_ENDED", "It was used already, was replaced or has expired. Your account page shows your address."],
]);

export function VerifiedPage(): ReactNode {
  const { error } = useSearch({ from: "/gate/verified" });
  const changeFailure = ADDRESS_CHANGE_FAILURES.get(error ?? "");
  if (changeFailure) {
    return (
      <Page title="This link changed nothing" description={changeFailure}>
        <Link to="/account" className="button primary">
          Go to your account
        </Link>
      </Page>
    );
  }
  if (error) {
    return (
      <Page title="This link no longer works" description="It has expired, or was not copied whole.">
        <AskForLink path="/send-verification-email" account="an unverified account" />
      </Page>
    );
  }
  return (
    <Page title="Your address is verified">
      <Link to="/" className="button primary">
        Continue
      </Link>
    </Page>
  );
}

import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useLoginOptions } from "../../current-member.ts";
import { EmailField, NewPasswordField, passwordOf, postAuth } from "./credentials.tsx";

function AskForLink({ path }: { path: string }): ReactNode {
  const [askedFor, setAskedFor] = useState<string>();
  const ask = async (values: Values): Promise<void> => {
    await postAuth(path, { email: values.text("email") });
    setAskedFor(values.text("email"));
  };
  if (askedFor) return <Notice tone="good">If {askedFor} has an account here, a link is on its way.</Notice>;
  return (
    <Form submit="Send me a link" onSubmit={ask}>
      <EmailField />
    </Form>
  );
}

export function ForgotPasswordPage(): ReactNode {
  const noMail = <Notice>This service sends no e-mail. Its operator can make a reset link for you.</Notice>;
  return (
    <Page title="Reset your password">
      <Loaded query={useLoginOptions()}>
        {({ email }) => (email ? <AskForLink path="/request-password-reset" /> : noMail)}
      </Loaded>
      <Link to="/login">Back to the login</Link>
    </Page>
  );
}

export function ResetPasswordPage(): ReactNode {
  const { token } = useSearch({ from: "/gate/reset-password" });
  const navigate = useNavigate();
  const reset = async (values: Values): Promise<void> => {
    await postAuth("/reset-password", { token, newPassword: passwordOf(values, "newPassword") });
    await navigate({ to: "/login" });
  };
  return (
    <Page title="Choose a new password">
      <Form submit="Save the password" done="Saved. Log in with your new password." onSubmit={reset}>
        <NewPasswordField label="New password" name="newPassword" />
      </Form>
      <Link to="/forgot-password">Ask for a new link</Link>
    </Page>
  );
}

export function VerifiedPage(): ReactNode {
  const { error } = useSearch({ from: "/gate/verified" });
  if (error) {
    return (
      <Page title="This link no longer works" description="It has expired, or was not copied whole.">
        <AskForLink path="/send-verification-email" />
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

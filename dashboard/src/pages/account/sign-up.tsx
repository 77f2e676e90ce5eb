import { Link, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { withParams } from "../../api/client.ts";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { restartAt, useLoginOptions } from "../../current-member.ts";
import { EmailField, GitHubButton, NewPasswordField, passwordOf, postAuth } from "./credentials.tsx";

interface SignUpProps {
  invitation?: { token: string; email: string };
  /** Where the new member goes first. */
  destination?: string;
}

export function SignUpForm({ invitation, destination }: SignUpProps): ReactNode {
  const options = useLoginOptions().data;
  const [pending, setPending] = useState<{ email: string; emailed: boolean }>();
  const next = invitation ? withParams("/invite", { token: invitation.token }) : destination;
  const signUp = async (values: Values): Promise<void> => {
    const email = values.text("email");
    const body = { name: values.text("name"), email, password: passwordOf(values), invitation: invitation?.token };
    const { token, emailed } = await postAuth<{ token: string | null; emailed: boolean }>("/sign-up/email", body);
    if (token) await restartAt(destination ?? "/");
    else setPending({ email, emailed });
  };
  const logIn = (
    <Link to="/login" search={{ next }}>
      Log in
    </Link>
  );
  if (pending) {
    return (
      <>
        {pending.emailed ? (
          <Notice tone="good">An e-mail was sent to {pending.email}. It says how to go on.</Notice>
        ) : (
          <Notice tone="warn">
            The address must be verified, and no e-mail could be sent to {pending.email}. Log in later to get a new
            link.
          </Notice>
        )}
        <p>{logIn}</p>
      </>
    );
  }
  return (
    <>
      <Form submit="Create the account" onSubmit={signUp}>
        <TextField label="Your name" name="name" autoComplete="name" />
        <EmailField initial={invitation?.email} readOnly={Boolean(invitation)} />
        <NewPasswordField label="Password" name="password" />
      </Form>
      {options?.github && <GitHubButton next={next ?? "/"} invitation={invitation?.token} />}
      <p className="muted">Have an account? {logIn}</p>
    </>
  );
}

export function SignUpPage(): ReactNode {
  const { next } = useSearch({ from: "/gate/signup" });
  const closed = (
    <Notice>
      Sign-up is closed on this service. Ask a team's owner for an invitation, or <Link to="/login">log in</Link>.
    </Notice>
  );
  return (
    <Page title="Create an account">
      <Loaded query={useLoginOptions()}>
        {({ signUpOpen }) => (signUpOpen ? <SignUpForm destination={next} /> : closed)}
      </Loaded>
    </Page>
  );
}

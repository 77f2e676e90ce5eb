import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { withParams } from "../../api/client.ts";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { restartAt, useLoginOptions } from "../../current-member.ts";
import { EmailField, GitHubButton, NewPasswordField, passwordOf, postAuth } from "./credentials.tsx";

export function SignUpForm({ invitation }: { invitation?: { token: string; email: string } }): ReactNode {
  const options = useLoginOptions().data;
  const [mailedTo, setMailedTo] = useState<string>();
  const next = invitation && withParams("/invite", { token: invitation.token });
  const signUp = async (values: Values): Promise<void> => {
    const email = values.text("email");
    const body = { name: values.text("name"), email, password: passwordOf(values), invitation: invitation?.token };
    const { token } = await postAuth<{ token: string | null }>("/sign-up/email", { ...body, callbackURL: "/verified" });
    if (token) await restartAt("/");
    else setMailedTo(email);
  };
  if (mailedTo) return <Notice tone="good">Open the link that was sent to {mailedTo}, and then log in.</Notice>;
  return (
    <>
      <Form submit="Create the account" onSubmit={signUp}>
        <TextField label="Your name" name="name" autoComplete="name" />
        <EmailField initial={invitation?.email} readOnly={Boolean(invitation)} />
        <NewPasswordField label="Password" name="password" />
      </Form>
      {options?.github && <GitHubButton next={next ?? "/"} invitation={invitation?.token} />}
      <p className="muted">
        Have an account?{" "}
        <Link to="/login" search={{ next }}>
          Log in
        </Link>
      </p>
    </>
  );
}

export function SignUpPage(): ReactNode {
  const closed = (
    <Notice>
      Sign-up is closed on this service. Ask a team's owner for an invitation, or <Link to="/login">log in</Link>.
    </Notice>
  );
  return (
    <Page title="Create an account">
      <Loaded query={useLoginOptions()}>{({ signUpOpen }) => (signUpOpen ? <SignUpForm /> : closed)}</Loaded>
    </Page>
  );
}

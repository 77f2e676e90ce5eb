import { secondFactorPath } from "@shirase/contract/second-factor";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { EmailField, passwordOf, postAuth } from "./credentials.tsx";

/** Asks for the password and then, where the account has two-factor login, for a code. */
export function LoginForm({ email, onLoggedIn }: { email?: string; onLoggedIn?: () => Promise<void> }): ReactNode {
  const [needsCode, setNeedsCode] = useState(false);
  async function sendPassword(values: Values): Promise<void> {
    const body = { email: values.text("email"), password: passwordOf(values) };
    const { twoFactorRedirect } = await postAuth<{ twoFactorRedirect?: true }>("/sign-in/email", body);
    await (twoFactorRedirect ? setNeedsCode(true) : onLoggedIn?.());
  }
  async function sendCode(values: Values): Promise<void> {
    await postAuth(secondFactorPath(values.text("code")), { code: values.text("code") });
    await onLoggedIn?.();
  }
  if (needsCode) {
    const back = <Button onClick={() => setNeedsCode(false)}>Start again</Button>;
    return (
      <Form key="code" submit="Log in" onSubmit={sendCode} secondary={back}>
        <TextField
          label="Code"
          name="code"
          autoComplete="one-time-code"
          autoFocus
          hint="From your authenticator app, or one of your recovery codes."
        />
      </Form>
    );
  }
  return (
    <Form submit="Log in" onSubmit={sendPassword}>
      <EmailField initial={email} readOnly={email !== undefined} />
      <TextField label="Password" name="password" type="password" autoComplete="current-password" />
    </Form>
  );
}

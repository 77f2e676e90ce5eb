import type { ReactNode } from "react";
import { Dialog } from "../components/dialog.tsx";
import { TextField } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { EmailField, passwordOf, postAuth } from "../pages/account/credentials.tsx";

/** Covers the page rather than leaving it, so that a draft outlasts the login. */
export default function LogInAgain({ email, onClose }: { email: string; onClose: () => void }): ReactNode {
  return (
    <div className="covering">
      <Dialog title="Your login has ended" onClose={onClose}>
        <p>Log in again to go on where you were. What you have typed is still there.</p>
        <Form
          submit="Log in"
          onSubmit={(values) => postAuth("/sign-in/email", { email, password: passwordOf(values) })}
        >
          <EmailField initial={email} readOnly />
          <TextField label="Password" name="password" type="password" autoComplete="current-password" />
        </Form>
        <a href="/login" target="_blank" rel="noopener">
          Log in another way, in a new tab
        </a>
      </Dialog>
    </div>
  );
}

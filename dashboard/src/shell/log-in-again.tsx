import type { ReactNode } from "react";
import { Dialog } from "../components/dialog.tsx";
import { LoginForm } from "../pages/account/login-form.tsx";

/** Covers the page rather than leaving it, so that a draft outlasts the login. */
export default function LogInAgain({ email, onClose }: { email: string; onClose: () => void }): ReactNode {
  return (
    <div className="covering">
      <Dialog title="Your login has ended" onClose={onClose}>
        <p>Log in again to go on where you were. What you have typed is still there.</p>
        <LoginForm email={email} />
        <a href="/login" target="_blank" rel="noopener">
          Log in another way, in a new tab
        </a>
      </Dialog>
    </div>
  );
}

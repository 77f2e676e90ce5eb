import type { Options, Problem } from "@shirase/browser";
import { ShiraseProvider, useShirase, useSubscription } from "@shirase/browser/react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { Inbox } from "./inbox.tsx";
import { Reminders } from "./reminders.tsx";
import { call, useAttempt } from "./requests.tsx";

/** The server fills this in as it bundles. */
declare const SHIRASE_OPTIONS: Options;

const getToken = async () => (await call("/shirase-token")).text();
const getUser = async (): Promise<string | null> => (await call("/me")).json();

function App() {
  // Undefined until the server has answered, so that a reload logs nobody out of Shirase.
  const [userId, setUserId] = useState<string | null>();
  const [attempt, alert] = useAttempt();
  useEffect(() => attempt(getUser().then(setUserId)), [attempt]);

  const post = (path: string) => (body: FormData) =>
    attempt(call(path, { method: "POST", body }).then(getUser).then(setUserId));

  return (
    <ShiraseProvider options={SHIRASE_OPTIONS} userId={userId} userToken={userId ? getToken : userId}>
      <header>
        <h1>Windowsill</h1>
        {userId && (
          <form action={post("/logout")}>
            <button type="submit">Log out {userId}</button>
          </form>
        )}
      </header>
      <main key={userId}>
        {alert}
        {userId === null && (
          <form className="card" action={post("/login")}>
            <label>
              Your name <input name="name" required maxLength={40} />
            </label>
            <button type="submit" className="primary">
              Log in
            </button>
          </form>
        )}
        {userId && (
          <>
            <Notifications />
            <Inbox />
            <Reminders />
          </>
        )}
      </main>
    </ShiraseProvider>
  );
}

function Notifications() {
  const { status, busy, problem, subscribe, unsubscribe } = useSubscription();
  if (!status) return null;
  const on = status.state === "subscribed";
  const obstacle = problem ?? status.problem;
  return (
    <div className="card">
      <p>Notifications are {on ? "on" : "off"} in this browser.</p>
      {obstacle && <Explanation code={obstacle.code} />}
      <button type="button" className="primary" disabled={busy} onClick={on ? unsubscribe : subscribe}>
        Turn {on ? "off" : "on"} notifications
      </button>
    </div>
  );
}

/** A problem's `message` is for you. This gives words for the visitor, such as how to unblock notifications. */
function Explanation({ code }: Pick<Problem, "code">) {
  const shirase = useShirase();
  const [words, setWords] = useState("");
  useEffect(() => void shirase?.explain({ code }).then(setWords), [shirase, code]);
  return <p role="alert">{words}</p>;
}

createRoot(document.body).render(<App />);

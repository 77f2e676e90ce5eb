import type { Update } from "./device-change.ts";
import type { Login, News } from "./news.ts";
import type { Page } from "./page.ts";
import { openSession, type Session, userIdOf } from "./session.ts";
import { sleep } from "./sleep.ts";
import type { Shirase, UserToken } from "./types.ts";

const LONGEST_RETRY_DELAY = 300_000;
/** How long the device keeps its user while a token is on its way. */
const TOKEN_PATIENCE = 5000;

export interface Logins extends Pick<Shirase, "identify" | "logout"> {
  /** Takes over another tab's login, or with none its logout. */
  follow(login?: Login): void;
  /** The token of whoever is logged in, once it has arrived. */
  token?: string;
}

/** Ends early when the connection comes back. */
function pause(milliseconds: number): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

/** Keeps the page's session, the other tabs and the device on one user. */
export function createLogins(
  page: Pick<Page, "session" | "events">,
  update: Update,
  post: (news: News) => void,
): Logins {
  let source: UserToken | undefined;
  let changedAt = 0;

  function setSession(session?: Session, token?: string): void {
    page.session = session;
    logins.token = token;
    page.events.dispatchEvent(new Event("user"));
  }

  async function bind(session: Session, retryDelay = 0): Promise<void> {
    // A slow token must not undo the logout, or the other login, that came after it.
    const isCurrent = (): boolean => page.session === session;
    // Whoever this is, it may not be the earlier user.
    const dropUser = (): Promise<void> =>
      update(({ pending, registration }) => {
        if (isCurrent() && !logins.token && (registration?.userId || pending.userToken)) pending.userToken = null;
      }).catch(console.warn);
    sleep(TOKEN_PATIENCE).then((): unknown => logins.token || dropUser());
    // Leaving a page can abort its requests, so one failure says nothing about the token route.
    const token = await session
      .token()
      .catch(session.renew)
      .catch(async (error) => {
        const delay = Math.min(retryDelay * 2 || 1000, LONGEST_RETRY_DELAY);
        const retry = (): unknown => isCurrent() && bind(session, delay).catch(console.warn);
        if (typeof source === "function") pause(delay).then(retry);
        await dropUser();
        throw error;
      });
    if (!isCurrent()) return;
    logins.token = token;
    // The elements failed to load without a token.
    if (retryDelay) setSession(session, token);
    post({ token, at: changedAt });
    await update(({ pending, registration }) => {
      const differs = userIdOf(token) !== registration?.userId || "userToken" in pending;
      if (isCurrent() && differs) pending.userToken = token;
    });
  }

  const logins: Logins = {
    identify(given) {
      const session = openSession(given);
      source = given;
      changedAt = Date.now();
      setSession(session);
      return bind(session);
    },

    logout() {
      changedAt = Date.now();
      setSession();
      post("logout");
      return update(({ pending }) => Object.assign(pending, { userToken: null }));
    },

    follow(login) {
      if (!login) return setSession();
      const { token, at } = login;
      // A page that never called `identify` has no part in logins.
      if (!source || at < changedAt) return;
      changedAt = at;
      if (!logins.token || userIdOf(logins.token) !== userIdOf(token)) setSession(openSession(source, token), token);
    },
  };
  return logins;
}

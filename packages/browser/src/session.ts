import { type App, hasCode, request } from "./api.ts";
import { ShiraseError } from "./error.ts";
import { sleep } from "./sleep.ts";
import type { Me, Reminder, User, UserToken } from "./types.ts";

/** One user's login on this page. */
export interface Session {
  token(): Promise<string>;
  /** A fresh token, or the same one if the page gave no way to get another. */
  renew(): Promise<string>;
}

export type UserRequest = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

/** `first` is a token that another tab was given. */
export function openSession(source: UserToken, first?: string): Session {
  let latest = first ? Promise.resolve(first) : undefined;
  let userId = first && userIdOf(first);
  async function ask(): Promise<string> {
    const timeout = sleep(20_000).then(() => Promise.reject(new ShiraseError("NETWORK_ERROR", "No user token came.")));
    const token = await Promise.race([timeout, typeof source === "function" ? source() : source]);
    userId ??= userIdOf(token);
    // What the page shows of one user must not be saved to another.
    if (userId !== userIdOf(token)) throw new ShiraseError("INVALID_USER_TOKEN", "The user changed. Call identify().");
    return token;
  }
  const renew = (): Promise<string> => {
    latest = ask();
    return latest;
  };
  return { renew, token: () => latest?.catch(renew) ?? renew() };
}

/** Only to tell whether the user changed. The server verifies the token. */
export function userIdOf(token: string): string {
  try {
    const claims = atob(`${token.split(".")[1]}`.replaceAll("-", "+").replaceAll("_", "/"));
    return `${JSON.parse(new TextDecoder().decode(Uint8Array.from(claims, (letter) => letter.charCodeAt(0)))).sub}`;
  } catch {
    throw new ShiraseError("INVALID_USER_TOKEN", "identify() takes a JWT signed by your server, not a user id.");
  }
}

export async function requestAs<Answer>(
  app: App,
  session: Session | undefined,
  method: string,
  path: string,
  body?: object,
): Promise<Answer> {
  if (!session) throw new ShiraseError("NOT_IDENTIFIED", "Call identify() first.");
  const send = (token: string): Promise<Answer> => request(app, method, `me${path}`, body, { "shirase-user": token });
  return send(await session.token()).catch(async (error) => {
    if (!hasCode(error, "INVALID_USER_TOKEN")) throw error;
    return send(await session.renew());
  });
}

export function createMe(call: UserRequest, onUpdate: () => void): Me {
  const reminder = (label: string): string => `/reminders/${encodeURIComponent(label)}`;
  return {
    get: () => call("GET", ""),
    update: (change) => call<User>("PUT", "", change).finally(onUpdate),
    reminders: {
      list: async () => (await call<{ data: Reminder[] }>("GET", "/reminders")).data,
      set: (label, input) => call("PUT", reminder(label), input),
      skip: (label, date) => call("POST", `${reminder(label)}/skip`, { date }),
      unskip: (label) => call("DELETE", `${reminder(label)}/skip`),
      snooze: (label, seconds) => call("POST", `${reminder(label)}/snooze`, { seconds }),
      delete: (label) => call("DELETE", reminder(label)),
    },
  };
}

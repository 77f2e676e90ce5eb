import { secondFactorPath } from "@shirase/contract/second-factor";
import { ask } from "./ask.ts";

export type MemberCall = <Answer>(method: "GET" | "POST", path: string, body?: object) => Promise<Answer>;

/** `status` is 0 when no response came. */
export class MemberError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Works as a member, for what no API key may do. The login ends with the work, and nothing of it is stored. */
export async function asMember<Result>(
  url: string,
  email: string,
  work: (call: MemberCall) => Promise<Result>,
): Promise<Result> {
  const password =
    process.env.SHIRASE_PASSWORD ||
    (await ask("password", "Your dashboard password", "Set SHIRASE_PASSWORD to your dashboard password."));
  let cookie = "";

  async function send<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await fetch(url + path, {
      method,
      headers: { origin: url, cookie, "content-type": "application/json" },
      body: JSON.stringify(body),
      // A redirect would take the password elsewhere.
      redirect: "manual",
      signal: AbortSignal.timeout(30_000),
    }).catch((error: Error) => {
      throw new MemberError(`${url} could not be reached (${((error.cause ?? error) as Error).message}).`, 0);
    });
    const answer = (await response.json().catch(() => undefined)) as { error?: string } | undefined;
    if (!response.ok || !answer) {
      throw new MemberError(
        answer?.error ?? `${url} gave HTTP ${response.status} and no answer of Shirase's. Check the URL.`,
        response.status,
      );
    }
    const given = response.headers.getSetCookie().map((header) => header.split(";")[0] ?? "");
    // A login's second step ends the first one's cookie, and sets its own.
    cookie = given.filter((pair) => !pair.endsWith("=")).join("; ") || cookie;
    return answer as Answer;
  }

  const login = await send<{ twoFactorRedirect?: true }>("POST", "/api/auth/sign-in/email", { email, password });
  if (login.twoFactorRedirect) {
    const otherwise = "This account has two-factor login. Set SHIRASE_CODE to your authenticator app's code.";
    const code = process.env.SHIRASE_CODE || (await ask("text", "Your authenticator app's code", otherwise));
    await send("POST", `/api/auth${secondFactorPath(code)}`, { code });
  }
  try {
    return await work((method, path, body) => send(method, `/api/v1${path}`, body));
  } finally {
    // The result may hold a key that is shown only once, so it must outlive a failure here.
    await send("POST", "/api/auth/sign-out", {}).catch(() => undefined);
  }
}

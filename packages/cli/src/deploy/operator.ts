import { setTimeout as sleep } from "node:timers/promises";
import { Email, OPERATOR_SETUP_AUDIENCE, type OperatorSetupInput, Password } from "@shirase/contract/accounts";
import { SignJWT } from "jose";
import type { z } from "zod";
import { note } from "../output.ts";
import type { DeployFlags } from "./command.ts";
import { type Check, insist } from "./insist.ts";

export type Operator = Omit<OperatorSetupInput, "name">;

/** A new pages.dev name takes a while to get its DNS record and certificate. */
const PATIENCE = 180_000;
/** A new version or key takes a few seconds to reach every location. */
const PATIENCE_WITH_REFUSALS = 20_000;

const problemWith =
  (schema: z.ZodType, subject = "It"): Check =>
  (answer) =>
    schema.safeParse(answer).error?.issues.map(({ message }) => `${subject} ${message}.`)[0];

function parse(schema: z.ZodType<string>, source: string, value: string): string {
  const problem = problemWith(schema, source)(value);
  if (problem) throw new Error(problem);
  return schema.parse(value);
}

export function emailFlag({ email }: DeployFlags): string | undefined {
  return email === undefined ? undefined : parse(Email, "--email", email);
}

/** The account to set up, if any. Setting one up replaces its password, so an existing one is left alone. */
export async function chooseOperator(flags: DeployFlags, existing: string[]): Promise<Operator | undefined> {
  let email = emailFlag(flags);
  if (!flags.resetPassword && (email ? existing.includes(email) : existing.length > 0)) return undefined;
  email ??= existing.length === 1 ? existing[0] : undefined;
  const noEmail = "Give the operator's address with --email, and a password in SHIRASE_OPERATOR_PASSWORD.";
  email ??= Email.parse(await insist("text", "Your e-mail address, to log in with", noEmail, problemWith(Email)));

  const given = process.env.SHIRASE_OPERATOR_PASSWORD;
  const noPassword = `Give a password for ${email} in SHIRASE_OPERATOR_PASSWORD.`;
  const password = given
    ? parse(Password, "SHIRASE_OPERATOR_PASSWORD", given)
    : await insist("password", `A password for ${email}`, noPassword, problemWith(Password));
  return { email, password, plan: existing.includes(email) ? undefined : "unlimited" };
}

export async function awaitService(url: string): Promise<void> {
  note(`Waiting for ${url}`);
  await persist(`${url}/healthz`, async () => ({}));
}

export async function setUpOperator(url: string, masterKey: string, operator: Operator): Promise<void> {
  note(`Setting up ${operator.email}`);
  await persist(`${url}/api/v1/operator/setup`, async () => {
    const token = await new SignJWT()
      .setProtectedHeader({ alg: "HS256" })
      .setAudience(OPERATOR_SETUP_AUDIENCE)
      .setIssuedAt()
      .setExpirationTime("5m")
      .sign(new TextEncoder().encode(masterKey));
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    return { method: "POST", headers, body: JSON.stringify(operator) };
  });
}

/** Repeats a request until Shirase itself answers it with success. Another site at the address does not count. */
async function persist(url: string, request: () => Promise<RequestInit>): Promise<void> {
  const start = Date.now();
  for (let pause = 250; ; pause = Math.min(2 * pause, 5000)) {
    let problem: string;
    let patience = PATIENCE;
    try {
      const init: RequestInit = { ...(await request()), redirect: "manual", signal: AbortSignal.timeout(20_000) };
      const response = await fetch(url, init);
      const body = (await response.json().catch(() => undefined)) as { error?: string } | undefined;
      const ours = response.headers.get("X-Request-Id")?.startsWith("req_");
      if (ours && response.ok) return;
      if (ours) patience = PATIENCE_WITH_REFUSALS;
      problem = ours ? `answers: ${body?.error}` : `answers ${response.status}, and not as Shirase does.`;
    } catch (error) {
      problem = `cannot be reached: ${(((error as Error).cause ?? error) as Error).message}.`;
    }
    if (Date.now() - start > patience) {
      const hint = patience === PATIENCE ? "\nA domain of your own must first be added to the Pages project." : "";
      throw new Error(`Everything is uploaded, but ${url} ${problem}${hint}`);
    }
    await sleep(pause);
  }
}

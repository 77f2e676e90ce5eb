import { ACCOUNT_LIMITS } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import { eq, gt, sql } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { MINUTE } from "../platform/time.ts";
import { mailCounts as counters } from "./schema.ts";

type Counter = Pick<typeof counters.$inferSelect, "count" | "expiresAt">;

/** Only a keyed hash is stored, so a count names nobody and can outlast an account: deleting one must not start it anew. */
const keyOf = (control: Control, subject: string): Promise<string> => control.keyring.sign("login", subject);

/** Adds one to the count of a period that begins with the first. */
export async function countUp(control: Control, subject: string, period: number): Promise<Counter> {
  const now = control.now();
  const { count, expiresAt } = counters;
  const running = gt(expiresAt, now);
  const [counter] = await commitOne(
    control,
    control.db
      .insert(counters)
      .values({ key: await keyOf(control, subject), count: 1, expiresAt: now + period })
      .onConflictDoUpdate({
        target: counters.key,
        set: {
          count: sql`iif(${running}, ${count} + 1, 1)`,
          expiresAt: sql`iif(${running}, ${expiresAt}, ${now + period})`,
        },
      })
      .returning({ count, expiresAt }),
  );
  return counter as Counter;
}

/** Comes before the password is checked, so that guesses made at once are all counted. An unknown address counts too. */
export async function countAttempt(control: Control, email: string): Promise<void> {
  const { passwordAttempts, attemptMinutes } = ACCOUNT_LIMITS;
  const { count, expiresAt } = await countUp(control, `password ${email}`, attemptMinutes * MINUTE);
  if (count <= passwordAttempts) return;
  const retryAfter = Math.ceil((expiresAt - control.now()) / 1000);
  const message = `Too many wrong passwords for this account. Try again in ${Math.ceil(retryAfter / 60)} minutes, or reset the password.`;
  throw new ShiraseError("RATE_LIMITED", message, { retryAfter });
}

export async function forgetAttempts(control: Control, email: string): Promise<void> {
  const key = await keyOf(control, `password ${email}`);
  await commitOne(control, control.db.delete(counters).where(eq(counters.key, key)));
}

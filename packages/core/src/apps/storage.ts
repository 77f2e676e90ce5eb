import { formatBytes } from "@shirase/contract/bytes";
import { ShiraseError } from "@shirase/contract/errors";
import type { PlanLimits } from "@shirase/contract/plans";
import { sql } from "drizzle-orm";
import { commit, ensure, type Statement, type Transaction } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { utcMonth } from "../platform/time.ts";
import { watchLimit } from "./limit-levels.ts";
import { type Payer, storedBy } from "./usage.ts";

const GUARD = "storageLimit";

/** Opt-outs, revokes and changes to reminders may pass the allowance by this factor. With no end, they would be a way to fill the database. */
export const ROOM_TO_STOP = 1.25;

/** For each pool in which the oldest rows make room, as a share of the plan's storage. */
const HISTORY_SHARE = 0.25;

export function storageAllowance(limits: PlanLimits): number {
  return limits.storageBytes ?? Number.POSITIVE_INFINITY;
}

export function historyAllowance(limits: PlanLimits): number {
  return storageAllowance(limits) * HISTORY_SHARE;
}

export function storageExceeded({ teamId, plan, limits }: Payer): ShiraseError {
  return new ShiraseError(
    "PLAN_LIMIT_EXCEEDED",
    `This does not fit the ${plan} plan's ${formatBytes(storageAllowance(limits))} of storage. Erase users or devices, delete reminders, cancel scheduled sends, or move to a larger plan.`,
    { teamToUpgrade: teamId },
  );
}

/**
 * `commit` for what no send pays for. It throws if that takes the team past its storage. A team that is past it already
 * can still change and shrink what it has.
 */
export async function commitWithinStorage(
  core: Core,
  payer: Payer,
  statements: Statement[],
  room = 1,
): Promise<Transaction> {
  const allowance = storageAllowance(payer.limits) * room;
  if (statements.length === 0 || !Number.isFinite(allowance)) return commit(core, statements);
  const stored = storedBy(payer.teamId, "data");
  const commitUpTo = (bytes: number): Promise<Transaction> =>
    commit(core, [
      ...statements,
      ensure(GUARD, sql`${stored} <= ${bytes}`),
      ...watchLimit(payer, "storage", stored, utcMonth(core.now())),
    ]);

  let transaction = await commitUpTo(allowance);
  if (transaction.failedGuard !== GUARD) return transaction;
  const { before } = await core.db.get<{ before: number }>(sql`SELECT ${stored} AS before`);
  if (before > allowance) transaction = await commitUpTo(before);
  if (transaction.failedGuard === GUARD) throw storageExceeded(payer);
  return transaction;
}

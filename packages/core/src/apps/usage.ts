import { ShiraseError } from "@shirase/contract/errors";
import { PLANS, type PlanName } from "@shirase/contract/plans";
import type { Usage } from "@shirase/contract/stats";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { ensure, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { utcMonth } from "../platform/time.ts";
import { toUsage, watchLimit } from "./limit-levels.ts";

/** The monthly meters. Each has the plan's `monthlySends` as its allowance. */
export interface Amounts {
  sends: number;
  inboxEntries: number;
}

export interface Payer {
  teamId: string;
  plan: PlanName;
}

export function appsOf(teamId: string | SQLWrapper): SQL<number> {
  return sql`(SELECT count(*) FROM apps WHERE teamId = ${teamId} AND deletedAt IS NULL)`;
}

export function subscribersOf(teamId: string | SQLWrapper): SQL<number> {
  return sql`(
    SELECT coalesce(sum(audienceCounts.active), 0) FROM apps CROSS JOIN audienceCounts ON audienceCounts.appId = apps.id
    WHERE apps.teamId = ${teamId} AND apps.deletedAt IS NULL)`;
}

export function usedBy(teamId: string | SQLWrapper, month: string | SQL, meter: keyof Amounts): SQL<number> {
  return sql`coalesce((SELECT ${sql.identifier(meter)} FROM usage WHERE usage.teamId = ${teamId} AND usage.month = ${month}), 0)`;
}

/** What is left of the month's allowances. */
export function remaining(plan: PlanName, used: Amounts): Amounts {
  const allowance = PLANS[plan].monthlySends ?? Number.POSITIVE_INFINITY;
  return { sends: Math.max(0, allowance - used.sends), inboxEntries: Math.max(0, allowance - used.inboxEntries) };
}

/** Adds to the month's usage, and fails the transaction if that passes the plan. A negative amount gives back. */
export function charge({ teamId, plan }: Payer, month: string, amounts: Amounts): Statement[] {
  const { sends, inboxEntries } = amounts;
  if (sends === 0 && inboxEntries === 0) return [];
  const allowance = PLANS[plan].monthlySends;
  const raised = (["sends", "inboxEntries"] as const).filter((meter) => allowance !== null && amounts[meter] > 0);
  return [
    sql`INSERT INTO usage (teamId, month, sends, inboxEntries) VALUES (${teamId}, ${month}, ${sends}, ${inboxEntries})
        ON CONFLICT DO UPDATE SET sends = sends + excluded.sends, inboxEntries = inboxEntries + excluded.inboxEntries`,
    ...raised.map((meter) => ensure("monthlyLimit", sql`${usedBy(teamId, month, meter)} <= ${allowance}`)),
    ...raised.flatMap((meter) => watchLimit({ teamId, plan }, meter, usedBy(teamId, month, meter), month)),
  ];
}

export async function readUsage(core: Core, { teamId, plan }: Payer): Promise<Usage> {
  const month = utcMonth(core.now());
  const used = await core.db.get<Amounts & { apps: number; subscribers: number }>(sql`
    SELECT ${appsOf(teamId)} AS apps, ${subscribersOf(teamId)} AS subscribers,
      ${usedBy(teamId, month, "sends")} AS sends, ${usedBy(teamId, month, "inboxEntries")} AS inboxEntries`);
  return toUsage(plan, month, used);
}

export function planLimitExceeded({ teamId, plan }: Payer, what: "apps" | "subscribers"): ShiraseError {
  const limit = PLANS[plan][what]?.toLocaleString("en");
  return new ShiraseError(
    "PLAN_LIMIT_EXCEEDED",
    `The ${plan} plan's limit on ${what} is ${limit}, and it is reached. Remove some, or move to a larger plan.`,
    { teamToUpgrade: teamId },
  );
}

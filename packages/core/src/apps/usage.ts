import type { Meter } from "@shirase/contract/accounts";
import { METERS } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import type { PlanLimits } from "@shirase/contract/plans";
import type { Usage } from "@shirase/contract/stats";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { ensure, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { bare } from "../platform/sql.ts";
import { utcMonth } from "../platform/time.ts";
import { toUsage, watchLimit } from "./limit-levels.ts";
import { apps, audienceCounts, type Pool, storedBytes, usage } from "./schema.ts";

/** The monthly meters. Each has the plan's `monthlySends` as its allowance. */
export interface Amounts {
  sends: number;
  inboxEntries: number;
}

export interface Payer {
  teamId: string;
  plan: string;
  limits: PlanLimits;
}

function liveApps(teamId: string | SQLWrapper): SQL {
  return sql`${apps.teamId} = ${teamId} AND ${apps.deletedAt} IS NULL`;
}

export function appsOf(teamId: string | SQLWrapper): SQL<number> {
  return sql`(SELECT count(*) FROM ${apps} WHERE ${liveApps(teamId)})`;
}

export function subscribersOf(teamId: string | SQLWrapper): SQL<number> {
  return sql`(
    SELECT coalesce(sum(${audienceCounts.active}), 0)
    FROM ${apps} CROSS JOIN ${audienceCounts} ON ${audienceCounts.appId} = ${apps.id} WHERE ${liveApps(teamId)})`;
}

/** A deleted app's rows count until they are purged, or filling one app after another would outrun the purge. */
export function storedBy(teamId: string | SQLWrapper, pool: Pool): SQL<number> {
  return sql`(SELECT coalesce(sum(${storedBytes.bytes}), 0) FROM ${apps} CROSS JOIN ${storedBytes}
    ON ${storedBytes.appId} = ${apps.id} AND ${storedBytes.pool} = ${pool} WHERE ${apps.teamId} = ${teamId})`;
}

export function usedBy(teamId: string | SQLWrapper, month: string | SQL, meter: keyof Amounts | "events"): SQL<number> {
  return sql`coalesce((SELECT ${usage[meter]} FROM ${usage}
    WHERE ${usage.teamId} = ${teamId} AND ${usage.month} = ${month}), 0)`;
}

/** A selection of all of a team's meters. Nested, they keep their tables' names in a one-table select. */
export function meterColumns(teamId: string | SQLWrapper, month: string): Record<Meter, SQL<number>> {
  return {
    apps: sql`${appsOf(teamId)}`,
    subscribers: sql`${subscribersOf(teamId)}`,
    sends: sql`${usedBy(teamId, month, "sends")}`,
    inboxEntries: sql`${usedBy(teamId, month, "inboxEntries")}`,
    events: sql`${usedBy(teamId, month, "events")}`,
    storage: sql`${storedBy(teamId, "data")}`,
  };
}

export function watchAllLimits(core: Core, payer: Payer): Statement[] {
  const month = utcMonth(core.now());
  const meters = meterColumns(payer.teamId, month);
  return METERS.flatMap((meter) => watchLimit(payer, meter, meters[meter], meter === "apps" ? "" : month));
}

/** What is left of the month's allowances. */
export function remaining(limits: PlanLimits, used: Amounts): Amounts {
  const allowance = limits.monthlySends ?? Number.POSITIVE_INFINITY;
  return { sends: Math.max(0, allowance - used.sends), inboxEntries: Math.max(0, allowance - used.inboxEntries) };
}

/** Adds to the month's usage, and fails the transaction if that passes the plan. A negative amount gives back. */
export function charge({ teamId, limits }: Payer, month: string, amounts: Amounts): Statement[] {
  const { sends, inboxEntries } = amounts;
  if (sends === 0 && inboxEntries === 0) return [];
  const allowance = limits.monthlySends;
  const raised = (["sends", "inboxEntries"] as const).filter((meter) => allowance !== null && amounts[meter] > 0);
  return [
    sql`INSERT INTO ${usage} (${bare(usage.teamId, usage.month, usage.sends, usage.inboxEntries)})
        VALUES (${teamId}, ${month}, ${sends}, ${inboxEntries})
        ON CONFLICT DO UPDATE SET ${bare(usage.sends)} = ${usage.sends} + ${sends},
          ${bare(usage.inboxEntries)} = ${usage.inboxEntries} + ${inboxEntries}`,
    ...raised.map((meter) => ensure("monthlyLimit", sql`${usedBy(teamId, month, meter)} <= ${allowance}`)),
    ...raised.flatMap((meter) => watchLimit({ teamId, limits }, meter, usedBy(teamId, month, meter), month)),
  ];
}

export async function readUsage(core: Core, payer: Payer): Promise<Usage> {
  const month = utcMonth(core.now());
  const [used] = await core.db.select(meterColumns(payer.teamId, month)).from(sql`(SELECT 1)`);
  return toUsage(payer, month, used as Record<Meter, number>);
}

export function planLimitExceeded({ teamId, plan, limits }: Payer, what: "apps" | "subscribers"): ShiraseError {
  const limit = limits[what]?.toLocaleString("en");
  return new ShiraseError(
    "PLAN_LIMIT_EXCEEDED",
    `The ${plan} plan's limit on ${what} is ${limit}, and it is reached. Remove some, or move to a larger plan.`,
    { teamToUpgrade: teamId },
  );
}

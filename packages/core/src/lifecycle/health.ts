import type { Health } from "@shirase/contract/stats";
import { and, eq, lt, or, type SQL, sql } from "drizzle-orm";
import { databaseSizes } from "../control/schema.ts";
import { commit, commitOne } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { databaseBytes } from "../platform/database-size.ts";
import { cronRuns } from "../platform/schema.ts";
import { DAY, iso, MINUTE, utcDay } from "../platform/time.ts";
import type { WorkKind } from "./work.ts";
import { WORK } from "./work.ts";

/** Anyone can ask, so the answer reads a bounded number of rows. */
const ROWS_LOOKED_AT = 50;

/** Lower, and a hundred databases keep the first one busy with their sizes. */
const REPORT_SIZE_EVERY = 10 * MINUTE;
const SIZES_KEPT = 31 * DAY;

async function reportSize(core: Core, control: Control): Promise<void> {
  const now = core.now();
  const row = { database: core.database, day: utcDay(now), bytes: await databaseBytes(core) };
  const { database, day } = databaseSizes;
  await commit(control, [
    control.db
      .insert(databaseSizes)
      .values(row)
      .onConflictDoUpdate({ target: [database, day], set: row }),
    control.db.delete(databaseSizes).where(and(eq(database, core.database), lt(day, utcDay(now - SIZES_KEPT)))),
  ]);
  await commitOne(core, core.db.update(cronRuns).set({ sizeReportedAt: now }));
}

export async function noteCronRun(core: Core, control: Control): Promise<void> {
  const at = core.now();
  const [run] = await commitOne(
    core,
    core.db.insert(cronRuns).values({ id: 1, at }).onConflictDoUpdate({ target: cronRuns.id, set: { at } }).returning(),
  );
  if (run && at - run.sizeReportedAt >= REPORT_SIZE_EVERY) await reportSize(core, control);
}

function isStalled({ table }: WorkKind): SQL {
  return sql`EXISTS (SELECT 1 FROM (SELECT ${table.sweeps} AS value FROM ${table} WHERE ${table.sweepAt} IS NOT NULL
    ORDER BY ${table.sweepAt} LIMIT ${ROWS_LOOKED_AT}) WHERE value >= 2)`;
}

/** Of one database. */
export async function readHealth(core: Core): Promise<Health> {
  const anyStalled = or(...WORK.filter(({ vital }) => vital).map(isStalled));
  const { cronAt, stalled } = await core.db.get<{ cronAt: number | null; stalled: 0 | 1 }>(
    sql`SELECT (SELECT ${cronRuns.at} FROM ${cronRuns}) AS cronAt, ${anyStalled} AS stalled`,
  );
  return { status: "ok", cronAt: iso(cronAt), stalled: stalled === 1 };
}

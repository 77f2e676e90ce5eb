import type { Health } from "@shirase/contract/stats";
import { and, eq, lt, or, type SQL, sql } from "drizzle-orm";
import { databaseSizes } from "../control/schema.ts";
import { commit, commitOne } from "../platform/commit.ts";
import { type Control, type Core, FIRST_DATABASE, openDatabase } from "../platform/core.ts";
import { databaseBytes } from "../platform/database-size.ts";
import { cronRuns } from "../platform/schema.ts";
import { rowsOf } from "../platform/sql.ts";
import { DAY, iso, MINUTE, utcDay } from "../platform/time.ts";
import type { WorkKind } from "./work.ts";
import { WORK } from "./work.ts";

/** Anyone can ask, so the answer reads a bounded number of rows. */
const ROWS_LOOKED_AT = 50;

/** Lower, and a hundred databases keep the first one busy with their sizes. */
const REPORT_SIZE_EVERY = 10 * MINUTE;
const SIZES_KEPT = 31 * DAY;

/** Of the capacity. The rest is for the work that was accepted, and for what comes before cron next looks. */
const NEARLY_FULL = 0.9;
/** Lower than `NEARLY_FULL`, so that a database at the edge does not send an e-mail every few minutes. */
const ROOM_AGAIN = 0.85;

async function reportSize(core: Core, control: Control, size: { bytes: number; nearlyFull: boolean }): Promise<void> {
  const now = core.now();
  const row = { database: core.database, day: utcDay(now), ...size };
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
  if (!run) return;
  const bytes = await databaseBytes(core);
  const nearlyFull = bytes >= core.settings.databaseBytes * (run.nearlyFull ? ROOM_AGAIN : NEARLY_FULL);
  const changed = nearlyFull !== run.nearlyFull;
  if (changed) {
    core.log(nearlyFull ? "warn" : "info", nearlyFull ? "database.nearly_full" : "database.has_room", {
      database: core.database,
      bytes,
    });
    const state = { nearlyFull, warnAt: nearlyFull ? at : null, sizeReportedAt: 0 };
    await commitOne(core, core.db.update(cronRuns).set(state).where(eq(cronRuns.nearlyFull, run.nearlyFull)));
  }
  if (changed || at - run.sizeReportedAt >= REPORT_SIZE_EVERY) await reportSize(core, control, { bytes, nearlyFull });
}

function isStalled({ table }: WorkKind): SQL {
  return sql`EXISTS (SELECT 1 FROM (SELECT ${table.sweeps} AS value FROM ${table} WHERE ${table.sweepAt} IS NOT NULL
    ORDER BY ${table.sweepAt} LIMIT ${ROWS_LOOKED_AT}) WHERE value >= 2)`;
}

export function anyStalled(): SQL | undefined {
  return or(...WORK.filter(({ vital }) => vital).map(isStalled));
}

async function furtherFullDatabases(control: Control): Promise<number[]> {
  const further = [...control.databases.keys()].filter((id) => id !== FIRST_DATABASE);
  if (further.length === 0) return [];
  const { nearlyFull, database, day } = databaseSizes;
  const rows = await control.db.all<{ id: number }>(sql`SELECT value AS id FROM ${rowsOf(further)}
    WHERE (SELECT ${nearlyFull} FROM ${databaseSizes} WHERE ${database} = value ORDER BY ${day} DESC LIMIT 1)`);
  return rows.map(({ id }) => id);
}

/** Cron and the queues are those of the first database. The others are not asked, so none can hold up the response. */
export async function readHealth(control: Control): Promise<Health> {
  const { db } = openDatabase(control, FIRST_DATABASE);
  const { cronAt, full, stalled } = await db.get<{ cronAt: number | null; full: number | null; stalled: 0 | 1 }>(
    sql`SELECT ${cronRuns.at} AS cronAt, ${cronRuns.nearlyFull} AS "full", ${anyStalled()} AS stalled
      FROM (SELECT 1) LEFT JOIN ${cronRuns}`,
  );
  const fullDatabases = [...(full ? [FIRST_DATABASE] : []), ...(await furtherFullDatabases(control))];
  return { status: "ok", cronAt: iso(cronAt), stalled: stalled === 1, fullDatabases };
}

import type { OperatorDatabase } from "@shirase/contract/databases";
import { gte, sql } from "drizzle-orm";
import { readDatabases } from "../control/placement.ts";
import { databaseSizes } from "../control/schema.ts";
import { type Control, openDatabase } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { CONNECTIONS } from "../platform/post.ts";
import { cronRuns } from "../platform/schema.ts";
import { DAY, iso, utcDay } from "../platform/time.ts";

const GROWTH_OVER = 7 * DAY;
/** An invocation may make 1,000 calls. Further databases are shown as cron last recorded them. */
const DATABASES_ASKED = 900;

async function ask(control: Control, database: number): Promise<Partial<OperatorDatabase>> {
  try {
    const { meta, results } = await openDatabase(control, database).db.run(sql`SELECT ${cronRuns.at} FROM ${cronRuns}`);
    const [run] = results as { at: number }[];
    return { bytes: meta.size_after, reachable: true, cronAt: iso(run?.at ?? null) };
  } catch (error) {
    control.log("warn", "database.unreachable", { database, error: describeError(error) });
    return { reachable: false };
  }
}

export async function listDatabases(control: Control): Promise<OperatorDatabase[]> {
  const now = control.now();
  const databases: OperatorDatabase[] = (await readDatabases(control)).map((database) => ({
    ...database,
    bytesPerDay: null,
    reachable: null,
    cronAt: null,
  }));
  const waiting = databases.slice(0, DATABASES_ASKED);
  await Promise.all(
    Array.from({ length: CONNECTIONS }, async () => {
      for (let next = waiting.shift(); next; next = waiting.shift()) Object.assign(next, await ask(control, next.id));
    }),
  );
  // SQLite takes the other columns from the row that has the minimum.
  const oldest = await control.db
    .select({ id: databaseSizes.database, bytes: databaseSizes.bytes, day: sql<string>`min(${databaseSizes.day})` })
    .from(databaseSizes)
    .where(gte(databaseSizes.day, utcDay(now - GROWTH_OVER)))
    .groupBy(databaseSizes.database);
  return databases.map((database) => {
    const then = oldest.find(({ id }) => id === database.id);
    // A day's row holds the size at its end, and less than a day says little.
    const days = then ? (now - Date.parse(then.day)) / DAY - 1 : 0;
    return then && days >= 1
      ? { ...database, bytesPerDay: Math.round((database.bytes - then.bytes) / days) }
      : database;
  });
}

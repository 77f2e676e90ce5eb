import type { Health } from "@shirase/contract/stats";
import { type SQL, sql } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { cronRuns } from "../platform/schema.ts";
import { iso } from "../platform/time.ts";

/** Anyone can ask, so the answer reads a bounded number of rows. */
const ROWS_LOOKED_AT = 50;

export async function noteCronRun(core: Core): Promise<void> {
  const at = core.now();
  await commitOne(
    core,
    core.db.insert(cronRuns).values({ id: 1, at }).onConflictDoUpdate({ target: cronRuns.id, set: { at } }),
  );
}

export async function readHealth(core: Core): Promise<Health> {
  const stuck = (table: string): SQL =>
    sql`EXISTS (SELECT 1 FROM (SELECT sweeps FROM ${sql.identifier(table)} WHERE sweepAt IS NOT NULL ORDER BY sweepAt LIMIT ${ROWS_LOOKED_AT}) WHERE sweeps >= 2)`;
  const { cronAt, stalled } = await core.db.get<{ cronAt: number | null; stalled: 0 | 1 }>(
    sql`SELECT (SELECT at FROM cronRuns) AS cronAt, ${stuck("batches")} OR ${stuck("notifications")} AS stalled`,
  );
  return { status: "ok", cronAt: iso(cronAt), stalled: stalled === 1 };
}

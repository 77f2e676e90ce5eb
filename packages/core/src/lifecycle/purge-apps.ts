import { and, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { apps } from "../apps/schema.ts";
import { rowsInTurns } from "../apps/turns.ts";
import { batches, notifications } from "../delivery/store/schema.ts";
import { commitOne, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { deleteSome } from "../platform/steps.ts";
import { APP_TABLES } from "./delete-app.ts";
import { windDownDeletedApps } from "./wind-down.ts";

const APPS_PER_ROUND = 10;
/** Shared evenly between the round's apps. */
const STEPS_PER_ROUND = 200;
/** A batch row is hundreds of deliveries wide. */
const BATCHES_PER_STEP = 200;

/** Its place in `APP_TABLES`. Deleting from one table can add to a later one through a trigger, so each step asks anew. */
function firstTableInUse(appId: string): SQL<{ place: number | null }> {
  const cases = APP_TABLES.map(
    (table, place) =>
      sql`WHEN EXISTS (SELECT 1 FROM ${table} WHERE ${table.appId} = ${appId}) THEN ${sql.raw(`${place}`)}`,
  );
  return sql`SELECT CASE ${sql.join(cases, sql` `)} END AS place`;
}

/** True once the app is gone. */
async function purgeApp(core: Core, appId: string, steps: number): Promise<boolean> {
  const next = firstTableInUse(appId);
  let deletes: SQL[] = [];
  for (let step = 0; step < steps; step++) {
    const { rows } = await transact(core, [...deletes, next]);
    const table = APP_TABLES[rows(next)[0]?.place ?? -1];
    if (!table) {
      await commitOne(core, core.db.delete(apps).where(eq(apps.id, appId)));
      return true;
    }
    deletes = [deleteSome(table, eq(table.appId, appId), table === batches ? BATCHES_PER_STEP : undefined)];
  }
  return false;
}

export async function purgeDeletedApps(core: Core, round: number): Promise<boolean> {
  const moreToEnd = await windDownDeletedApps(core);
  // Its canceled notifications finish first, since that is what gives the team its unused sends back.
  const unfinished = and(isNull(notifications.finishedAt), eq(notifications.appId, apps.id));
  const where = and(isNotNull(apps.deletedAt), sql`NOT EXISTS (SELECT 1 FROM ${notifications} WHERE ${unfinished})`);
  const deleted = await core.db
    .select({ id: apps.id })
    .from(apps)
    .where(sql`rowid IN (${rowsInTurns({ where, at: apps.deletedAt, team: apps.teamId }, APPS_PER_ROUND, round)})`);
  const gone = [];
  for (const { id } of deleted) gone.push(await purgeApp(core, id, Math.floor(STEPS_PER_ROUND / deleted.length)));
  return moreToEnd || deleted.length === APPS_PER_ROUND || gone.includes(false);
}

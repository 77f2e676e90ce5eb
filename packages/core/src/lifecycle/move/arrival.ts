import { and, eq, type SQL, sql } from "drizzle-orm";
import { getTableConfig } from "drizzle-orm/sqlite-core";
import { apps } from "../../apps/schema.ts";
import { ensure, type Statement, transact } from "../../platform/commit.ts";
import { arrivals, teamStates } from "../../platform/schema.ts";
import { among } from "../../platform/sql.ts";
import { type Move, Overtaken } from "./move.ts";
import { deleteRows, type Row, replaceRows, selectWhere } from "./rows.ts";
import { sqliteMaster } from "./sqlite-tables.ts";
import { APPS, TEAM_STATES, TEAM_TABLES, type TeamTable } from "./tables.ts";

export type Progress = typeof arrivals.$inferSelect;

/** The target's side of a move, as one runner knows it. */
export interface Arrival {
  progress: Progress;
  triggers: (typeof sqliteMaster.$inferSelect)[];
}

export interface Changes {
  table: TeamTable;
  put: Row[];
  removed: number[];
}

const POINT_TO_APPS = TEAM_TABLES.filter(({ table }) =>
  getTableConfig(table).foreignKeys.some((key) => key.reference().foreignTable === apps),
);

/** Undefined before the copy has begun, and once the target serves the team. */
export async function readArrival({ to }: Move): Promise<Arrival | undefined> {
  const state = to.db.select().from(arrivals);
  const triggers = to.db.select().from(sqliteMaster).where(eq(sqliteMaster.type, "trigger")).orderBy(sql`rowid`);
  const { rows } = await transact(to, [state, triggers]);
  const [progress] = rows(state);
  return progress && { progress, triggers: rows(triggers) };
}

export async function beginArrival({ to, team, teamId }: Move): Promise<void> {
  await transact(to, [
    ensure("neverBegun", sql`NOT EXISTS (SELECT 1 FROM ${teamStates} WHERE ${teamStates.id} = ${teamId})`),
    to.db.insert(teamStates).values({ id: teamId, number: team, fenced: true }),
    to.db.insert(arrivals).values({ team }),
  ]);
}

/** An app can be made, or purged, between the page that holds it and the pages that hold its keys. */
async function keepForeignKeys({ from, teamId }: Move, changes: Changes[]): Promise<SQL[]> {
  const related = changes.filter(({ table }) => table === APPS || POINT_TO_APPS.includes(table));
  if (related.length === 0) return [];
  const appIds = [...new Set(related.flatMap(({ put }) => put.flatMap(({ appId }) => appId ?? [])))];
  const parents = appIds.length > 0 ? await from.db.all<Row>(selectWhere(APPS, teamId, among(apps.id, appIds))) : [];
  return [
    ...replaceRows(APPS, parents),
    ...POINT_TO_APPS.map(
      ({ table, owner }) => sql`DELETE FROM ${table} WHERE ${owner} NOT IN (SELECT ${apps.id} FROM ${apps})`,
    ),
  ];
}

/**
 * Writes rows and the progress that they make as one transaction, unless another runner has written since this one
 * did. So what reaches the target was always read after its last write, however long a runner stalled in between.
 */
export async function writePage(
  move: Move,
  arrival: Arrival,
  changes: Changes[],
  made: Partial<Progress>,
  alongside: Statement[] = [],
): Promise<void> {
  const { to } = move;
  const { revision } = arrival.progress;
  const progress = { ...arrival.progress, ...made, revision: revision + 1 };
  const written = changes.filter(({ put, removed }) => put.length + removed.length > 0);
  // The counters that triggers keep are copied like any other row, so the triggers must not count as well.
  const triggers = arrival.triggers.filter(({ tableName }) => written.some(({ table }) => table.name === tableName));
  const asArriving = (row: Row): Row => ({ ...row, fenced: 1, movedTo: null });
  const { ok } = await transact(to, [
    ensure("sameRevision", sql`(SELECT ${arrivals.revision} FROM ${arrivals}) = ${revision}`),
    sql`PRAGMA defer_foreign_keys = on`,
    ...triggers.map(({ name }) => sql`DROP TRIGGER ${sql.identifier(name)}`),
    ...written.flatMap(({ table, put, removed }) => [
      ...deleteRows(table, removed),
      ...replaceRows(table, table === TEAM_STATES ? put.map(asArriving) : put),
    ]),
    ...(await keepForeignKeys(move, written)),
    ...triggers.map(({ definition }) => sql.raw(definition)),
    ...alongside,
    to.db.update(arrivals).set(progress),
  ]);
  if (!ok) throw new Overtaken();
  arrival.progress = progress;
}

/** From here on the target serves the team. A second call does nothing, even while the team is leaving again. */
export async function endArrival({ to, teamId }: Move): Promise<void> {
  await transact(to, [
    to.db
      .update(teamStates)
      .set({ fenced: false })
      .where(and(eq(teamStates.id, teamId), sql`EXISTS (SELECT 1 FROM ${arrivals})`)),
    to.db.delete(arrivals),
  ]);
}

import { eq, getTableName, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { appAudit, apps, limitWarnings, usage } from "../../apps/schema.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { bare } from "../../platform/sql.ts";
import { APP_TABLES } from "../delete-app.ts";

export interface TeamTable {
  name: string;
  table: SQLiteTable;
  /** Holds the id of the row's team or, with `ofApp`, of its app. */
  owner: SQLiteColumn;
  ofApp: boolean;
}

function owned(owner: SQLiteColumn, ofApp = false): TeamTable {
  return { name: getTableName(owner.table), table: owner.table, owner, ofApp };
}

export const TEAM_STATES = owned(teamStates.id);
export const APPS = owned(apps.teamId);

/** Every table that holds a team's rows, each before those that point to it. */
export const TEAM_TABLES: TeamTable[] = [
  TEAM_STATES,
  APPS,
  owned(usage.teamId),
  owned(limitWarnings.teamId),
  owned(appAudit.teamId),
  ...APP_TABLES.toReversed().map((table) => owned(table.appId, true)),
];

/** Finds the team's rows through the table's index. */
export function rowsOfTeam({ owner, ofApp }: TeamTable, teamId: string): SQL {
  if (!ofApp) return eq(owner, teamId);
  return sql`${owner} IN (SELECT ${apps.id} FROM ${apps} WHERE ${apps.teamId} = ${teamId})`;
}

/** Tests one row, which is the table's own or a trigger's `old` or `new`. The plus keeps SQLite to the rowids. */
export function belongsToTeam({ name, owner, ofApp }: TeamTable, teamId: string, row = name): SQL {
  const value = sql`+${sql.identifier(row)}.${bare(owner)}`;
  if (!ofApp) return sql`${value} = ${teamId}`;
  return sql`EXISTS (SELECT 1 FROM ${apps} WHERE ${apps.id} = ${value} AND ${apps.teamId} = ${teamId})`;
}

/** The tables in which the team has a row now. */
export async function tablesInUse(core: Core, teamId: string): Promise<TeamTable[]> {
  const tests = TEAM_TABLES.map(
    (each) =>
      sql`EXISTS (SELECT 1 FROM ${each.table} WHERE ${rowsOfTeam(each, teamId)}) AS ${sql.identifier(each.name)}`,
  );
  const used = await core.db.get<Record<string, 0 | 1>>(sql`SELECT ${sql.join(tests, sql`, `)}`);
  return TEAM_TABLES.filter(({ name }) => used[name]);
}

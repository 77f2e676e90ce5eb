import type { AppSearch, FoundApps } from "@shirase/contract/operator-tools";
import { and, eq, gt, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { ofTeam } from "../apps/app.ts";
import { apiKeys, apps } from "../apps/schema.ts";
import { directory, teams } from "../control/schema.ts";
import { type Control, FIRST_DATABASE, openDatabase } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { badCursor } from "../platform/pages.ts";
import { teamStates } from "../platform/schema.ts";
import { sha256 } from "../platform/secrets.ts";
import { among } from "../platform/sql.ts";

/** One request asks no more databases than this, and gives no more apps. Its cursor leads on. */
const DATABASES_PER_REQUEST = 20;
const APPS_PER_REQUEST = 50;

interface Search {
  where: SQL | undefined;
  /** Its entry in the directory, which spares asking every database. */
  entry?: string;
}

type AppRow = Pick<typeof apps.$inferSelect, "id" | "name" | "siteUrl" | "teamId" | "deletedAt">;

const withKey = (where: SQL): SQL => sql`${apps.id} IN (SELECT ${apiKeys.appId} FROM ${apiKeys} WHERE ${where})`;

/** A report quotes a page's whole URL, and `www.` may or may not be part of the app's. */
function hostIn(text: string): string {
  const url = text.includes("://") ? text : `https://${text}`;
  return (URL.canParse(url) ? new URL(url).hostname : text).replace(/^www\.(?=.)/, "");
}

async function readSearch(control: Control, text: string): Promise<Search> {
  if (/^app_\w+$/.test(text)) return { where: eq(apps.id, text), entry: text };
  if (/^key_\w+$/.test(text)) return { where: withKey(eq(apiKeys.id, text)) };
  const [, hint] = /^(sk_[\w-]{5})(?:…|\.{3})?$/.exec(text) ?? [];
  if (hint) return { where: withKey(eq(apiKeys.hint, `${hint}…`)) };
  if (/^[ps]k_[\w-]+$/.test(text)) {
    const entry = await sha256(text);
    return { where: withKey(inArray(apiKeys.hash, await control.keyring.signAll("api-key", entry))), entry };
  }
  const host = hostIn(text);
  return {
    where: or(sql`instr(lower(${apps.siteUrl}), ${host})`, sql`instr(${apps.settings} ->> 'allowedOrigins', ${host})`),
  };
}

async function databasesFor(control: Control, { entry }: Search): Promise<number[]> {
  if (entry === undefined) return [...control.databases.keys()];
  const team = await control.db
    .select({ database: teams.database, movingTo: teams.movingTo })
    .from(directory)
    .innerJoin(teams, eq(teams.id, directory.teamId))
    .where(eq(directory.entry, entry))
    .get();
  if (!team) return [FIRST_DATABASE];
  return [...new Set([team.database, team.movingTo ?? team.database])].sort((a, b) => a - b);
}

function readCursor(cursor = `${FIRST_DATABASE}:`): [database: number, afterApp: string] {
  const match = /^(\d{1,6}):(\w*)$/.exec(cursor);
  if (!match) throw badCursor();
  return [Number(match[1]), match[2] as string];
}

function searchDatabase(control: Control, database: number, where: SQL | undefined, limit: number): Promise<AppRow[]> {
  return openDatabase(control, database)
    .db.select({ id: apps.id, name: apps.name, siteUrl: apps.siteUrl, teamId: apps.teamId, deletedAt: apps.deletedAt })
    .from(apps)
    .innerJoin(teamStates, ofTeam)
    .where(and(where, isNull(teamStates.movedTo)))
    .orderBy(apps.id)
    .limit(limit);
}

async function withTeams(control: Control, rows: AppRow[]): Promise<FoundApps["data"]> {
  const teamIds = rows.map(({ teamId }) => teamId);
  const live = await control.db
    .select({ id: teams.id, name: teams.name })
    .from(teams)
    .where(and(among(teams.id, teamIds), isNull(teams.deletedAt)));
  const names = new Map(live.map(({ id, name }) => [id, name]));
  return rows.flatMap(({ deletedAt, ...app }) => {
    const teamName = names.get(app.teamId);
    return teamName === undefined ? [] : { ...app, teamName, deleted: deletedAt !== null };
  });
}

/** Finds apps, and so their teams, by what a report of abuse or a leak names. It is no use of the key. */
export async function findApps(control: Control, input: AppSearch): Promise<FoundApps> {
  const [first, afterApp] = readCursor(input.cursor);
  const search = await readSearch(control, input.search.trim());
  const databases = (await databasesFor(control, search)).filter((database) => database >= first);
  // A team that is being moved is in two databases.
  const found = new Map<string, AppRow>();
  const unreachableDatabases: number[] = [];
  let nextCursor = databases.length > DATABASES_PER_REQUEST ? `${databases[DATABASES_PER_REQUEST]}:` : null;
  for (const database of databases.slice(0, DATABASES_PER_REQUEST)) {
    const [room, after] = [APPS_PER_REQUEST - found.size, database === first ? afterApp : ""];
    const where = and(search.where, gt(sql`+${apps.id}`, after));
    const rows = await searchDatabase(control, database, where, room + 1).catch((error: unknown) => {
      control.log("warn", "database.unreachable", { database, error: describeError(error) });
      unreachableDatabases.push(database);
      return [];
    });
    for (const row of rows.slice(0, room)) found.set(row.id, row);
    if (rows.length <= room) continue;
    nextCursor = `${database}:${rows[room - 1]?.id ?? after}`;
    break;
  }
  return { data: await withTeams(control, [...found.values()]), nextCursor, unreachableDatabases };
}

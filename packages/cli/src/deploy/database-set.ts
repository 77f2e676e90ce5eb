import { databaseNumbers, MAX_DATABASES } from "@shirase/sandbox/databases";
import { note } from "../output.ts";
import { type Blueprint, type Database, ROLES } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import { type Contents, EMPTY, readContents, requireOurs } from "./database.ts";
import { movedBetween, NO_TEAMS, readDirectory } from "./directory.ts";
import type { Job } from "./job.ts";
import type { LiveWorkers } from "./resources.ts";

/** An installation's databases. */
export interface DatabaseSet {
  /** The first one's, after which the others are named. */
  name: string;
  /** Those that exist, in the order of their numbers. */
  found: Database[];
}

export interface Inspection {
  /** Of each database that was found. */
  contents: Contents[];
  /** A team was on its way between two of them, so the contents may have missed it. */
  moving: boolean;
}

const HOW_TO_RESTORE = "Name a new database with --database, and fill it with --restore.";

/** Not `shirase-2`, which an operator may well have chosen for a restored first database. */
export function databaseName(first: string, number: number): string {
  return number === 1 ? first : `${first}-db${number}`;
}

/** The set whose first database is named, or else the one in use, or else the one with the usual name. */
export async function findDatabases(
  cloudflare: Cloudflare,
  blueprint: Blueprint,
  named: string | undefined,
  workers: LiveWorkers,
): Promise<DatabaseSet> {
  const all = await cloudflare.list<Database>("/d1/database");
  function byId(id: string): Database {
    const database = all.find(({ uuid }) => uuid === id);
    if (database) return database;
    throw new Error(`The Workers' database ${id} is gone. ${HOW_TO_RESTORE}`);
  }

  const bindings = ROLES.map((role) => workers[role]?.databaseIds ?? []).filter((ids) => ids.length > 0);
  const inUse = bindings[0]?.[0];
  const name = named ?? (inUse ? byId(inUse).name : blueprint.database);
  const byNumber = (number: number): Database | undefined =>
    all.find((database) => database.name === databaseName(name, number));
  const bound = bindings.filter(([first]) => first === byNumber(1)?.uuid);
  const slots = databaseNumbers(MAX_DATABASES).map((number) => {
    const id = bound.map((ids) => ids[number - 1]).find(Boolean);
    return id ? byId(id) : byNumber(number);
  });

  const found = slots.filter((database) => database !== undefined);
  const gap = found.findIndex((database, index) => database !== slots[index]);
  if (gap === -1) return { name, found };
  throw new Error(
    `The account has the database ${found[gap]?.name}, but not ${databaseName(name, gap + 1)}, which comes before it. ${HOW_TO_RESTORE}`,
  );
}

/** Makes them in order, so a run that stops leaves no gap. */
export async function growDatabases(
  cloudflare: Cloudflare,
  { name, found }: DatabaseSet,
  count: number,
  location: string | undefined,
): Promise<Database[]> {
  const databases = [...found];
  for (const number of databaseNumbers(count).slice(found.length)) {
    const body = { name: databaseName(name, number), primary_location_hint: location };
    note(`Creating the database ${body.name}`);
    databases.push(await cloudflare.call("POST", "/d1/database", body));
  }
  return databases;
}

/** Reads every database, and refuses a set that the Workers must not be turned to. */
export async function inspectDatabases({ blueprint, cloudflare }: Job, set: DatabaseSet): Promise<Inspection> {
  const [first] = set.found;
  const before = first ? await readDirectory(cloudflare, first) : NO_TEAMS;
  const contents: Contents[] = [];
  for (const database of set.found) {
    const read = await readContents(cloudflare, database);
    contents.push(read);
    const firstIsEmpty = (contents[0] ?? EMPTY).migrations.length === 0;
    if (read.restored && (!read.restored.finished || firstIsEmpty)) {
      throw new Error(`A restore into ${set.name} has not finished. Repeat the command with its --restore.`);
    }
    requireOurs(blueprint, database, read);
    if (firstIsEmpty && read.migrations.length > 0) {
      throw new Error(`The database ${database.name} is another installation's, since ${set.name} is empty.`);
    }
  }

  const after = first && set.found.length > 1 ? await readDirectory(cloudflare, first) : before;
  const lost = after.used.find((number) => !contents[number - 1]?.migrations.length);
  if (lost) {
    throw new Error(
      `${set.name} says that there are teams in ${databaseName(set.name, lost)}, which is missing or empty. ` +
        "Restore the whole folder that `shirase backup` made, under a new name.",
    );
  }
  return { contents, moving: movedBetween(before, after) };
}

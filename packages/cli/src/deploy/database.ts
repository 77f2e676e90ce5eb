import { readFileSync } from "node:fs";
import { join } from "node:path";
import { note } from "../output.ts";
import { type Blueprint, type Database, databaseConfig } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import { PROGRESS_TABLE, type Progress } from "./restore-parts.ts";
import type { Wrangler } from "./wrangler.ts";

/** What the database tells about earlier runs. None of that is kept on the operator's computer. */
export interface Contents {
  tables: string[];
  migrations: string[];
  /** The addresses of the operators whose set-up was finished. */
  operators: string[];
  /** The master keys under which something is sealed. */
  keyIds: string[];
  /** How far a restore has come, until the run that it is part of has ended. */
  restored?: Progress;
}

export const EMPTY: Contents = { tables: [], migrations: [], operators: [], keyIds: [] };

/** The table in which Wrangler keeps count, so that its own commands agree. */
const MIGRATIONS_TABLE =
  "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL);";

/** The rows of each statement. They go in one request, since Cloudflare's API allows 1,200 in five minutes. */
export async function query<Row>(cloudflare: Cloudflare, { uuid }: Database, statements: string[]): Promise<Row[][]> {
  const body = { sql: statements.join(";\n") };
  const responses = await cloudflare.call<{ results: Row[] }[]>("POST", `/d1/database/${uuid}/query`, body);
  return responses.map(({ results }) => results);
}

export async function readContents(cloudflare: Cloudflare, database: Database): Promise<Contents> {
  const [schema = []] = await query<{ name: string; sql: string }>(cloudflare, database, [
    "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*'",
  ]);
  if (schema.length === 0) return EMPTY;
  const tables = schema.map(({ name }) => name);
  // Found by their names, because the schema may be an older version's. A VAPID token is simply signed anew.
  const sealed = schema
    .filter(({ name }) => name !== "vapidTokens")
    .flatMap(({ name, sql }) =>
      [...new Set(sql.match(/\bsealed[A-Z]\w*/g))].map(
        (column) =>
          `SELECT DISTINCT substr(${column}, 1, instr(${column}, '.') - 1) AS value FROM "${name}" WHERE ${column} IS NOT NULL`,
      ),
    );
  const ifThere = (table: string, sql: string): string => (tables.includes(table) ? sql : "SELECT 1 WHERE 0");
  const progress = "json_object('digest', digest, 'rows', rowCount, 'finished', json(iif(finished, 'true', 'false')))";
  const results = await query<{ value: string }>(cloudflare, database, [
    ifThere("d1_migrations", "SELECT name AS value FROM d1_migrations"),
    ifThere(
      "memberships",
      "SELECT DISTINCT email AS value FROM members JOIN memberships ON memberId = members.id WHERE operator",
    ),
    ifThere(PROGRESS_TABLE, `SELECT ${progress} AS value FROM ${PROGRESS_TABLE} ORDER BY start DESC LIMIT 1`),
    ...sealed,
  ]);
  const [migrations = [], operators = [], [restored] = [], ...keyIds] = results.map((rows) =>
    rows.map(({ value }) => value),
  );
  return {
    tables,
    migrations,
    operators,
    keyIds: [...new Set(keyIds.flat())],
    restored: restored ? (JSON.parse(restored) as Progress) : undefined,
  };
}

export function requireOurs(blueprint: Blueprint, { name }: Database, { tables, migrations }: Contents): void {
  if (tables.some((table) => table !== "d1_migrations") && !migrations.includes(blueprint.migrations[0] as string)) {
    throw new Error(`The database ${name} holds tables that are not Shirase's. Name a new one with --database.`);
  }
  const unknown = migrations.find((migration) => !blueprint.migrations.includes(migration));
  if (unknown)
    throw new Error(`The database ${name} is from a newer Shirase, which applied ${unknown}. Upgrade this one.`);
}

/** D1 applies the file as a whole or not at all, and answers nothing else meanwhile. */
export async function importSql(
  wrangler: Wrangler,
  accountId: string,
  database: Database,
  file: string,
): Promise<void> {
  await wrangler.run(
    ["d1", "execute", "DB", "--remote", "--yes", `--file=${file}`],
    databaseConfig([database]),
    accountId,
  );
}

/** Not by `wrangler d1 migrations apply`: that uses D1's query API, which is reported to refuse sound triggers. */
export async function migrate(
  blueprint: Blueprint,
  wrangler: Wrangler,
  accountId: string,
  database: Database,
  contents: Contents,
): Promise<void> {
  const pending = pendingMigrations(blueprint, contents);
  // An empty database takes them all in one import, which counts when there are a hundred.
  for (const names of contents.migrations.length === 0 ? [pending] : pending.map((name) => [name])) {
    note(`Applying ${names.join(", ")} to ${database.name}`);
    const scripts = names.map((name) => {
      // A checkout on Windows has CRLF, at which D1 is reported to cut a trigger short.
      const sql = readFileSync(join(blueprint.root, "migrations", name), "utf8").replaceAll("\r\n", "\n");
      return `${sql}\nINSERT INTO d1_migrations (name) VALUES ('${name}');\n`;
    });
    const file = wrangler.write("migration.sql", [MIGRATIONS_TABLE, ...scripts].join("\n"));
    await importSql(wrangler, accountId, database, file);
  }
}

export function pendingMigrations(blueprint: Blueprint, { migrations }: Contents): string[] {
  return blueprint.migrations.filter((name) => !migrations.includes(name));
}

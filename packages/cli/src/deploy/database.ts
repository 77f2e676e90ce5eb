import { readFileSync } from "node:fs";
import { join } from "node:path";
import { note } from "../output.ts";
import { type Blueprint, type Database, databaseConfig } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import type { Wrangler } from "./wrangler.ts";

/** What the database tells about earlier runs. None of that is kept on the operator's computer. */
export interface Contents {
  tables: string[];
  migrations: string[];
  /** The addresses of the operators whose set-up was finished. */
  operators: string[];
  /** The master keys under which something is sealed. */
  keyIds: string[];
}

export const EMPTY: Contents = { tables: [], migrations: [], operators: [], keyIds: [] };

/** The table in which Wrangler keeps count, so that its own commands agree. */
const MIGRATIONS_TABLE =
  "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL);";

export async function readContents(cloudflare: Cloudflare, { uuid }: Database): Promise<Contents> {
  async function rows<Row>(sql: string): Promise<Row[]> {
    const [answer] = await cloudflare.call<[{ results: Row[] }]>("POST", `/d1/database/${uuid}/query`, { sql });
    return answer.results;
  }
  const values = async (sql: string): Promise<string[]> => (await rows<{ value: string }>(sql)).map((row) => row.value);

  const schema = await rows<{ name: string; sql: string }>(
    "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*'",
  );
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
  const operators = `SELECT DISTINCT email AS value FROM members JOIN memberships ON memberId = members.id WHERE operator`;
  return {
    tables,
    migrations: tables.includes("d1_migrations") ? await values("SELECT name AS value FROM d1_migrations") : [],
    operators: tables.includes("memberships") ? await values(operators) : [],
    keyIds: [...new Set((await Promise.all(sealed.map(values))).flat())],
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
    databaseConfig(database),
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
  for (const name of blueprint.migrations.filter((name) => !contents.migrations.includes(name))) {
    note(`Applying ${name}`);
    // A checkout on Windows has CRLF, at which D1 is reported to cut a trigger short.
    const sql = readFileSync(join(blueprint.root, "migrations", name), "utf8").replaceAll("\r\n", "\n");
    const applied = `${MIGRATIONS_TABLE}\n${sql}\nINSERT INTO d1_migrations (name) VALUES ('${name}');\n`;
    await importSql(wrangler, accountId, database, wrangler.write(name, applied));
  }
}

import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";

let tables: string[] | undefined;

/** The real D1, migrated and emptied: cron looks at every tenant, so one test's rows would be the next one's work. */
export async function emptyDatabase(): Promise<D1Database> {
  if (!tables) {
    await applyD1Migrations(env.DB, env.MIGRATIONS);
    const ours = "type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*' AND name <> 'd1_migrations'";
    tables = (await env.DB.prepare(`SELECT name FROM sqlite_master WHERE ${ours}`).raw()).flat();
  }
  const statements = ["PRAGMA defer_foreign_keys = on", ...tables.map((table) => `DELETE FROM "${table}"`)];
  await env.DB.batch(statements.map((statement) => env.DB.prepare(statement)));
  return env.DB;
}

/** Every row of every table, to show that a request stored nothing. */
export async function dump(db: D1Database): Promise<Record<string, object[]>> {
  const results = await db.batch(tables.map((table) => db.prepare(`SELECT * FROM "${table}"`)));
  // Using a key is noted whatever comes of the request.
  return Object.fromEntries(
    tables.map((table, index) => [table, results[index].results.map(({ lastUsedAt, ...row }) => row)]),
  );
}

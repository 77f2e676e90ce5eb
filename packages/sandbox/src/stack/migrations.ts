import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { D1Database } from "@cloudflare/workers-types/index.ts";

/** Applies what is new, with the bookkeeping of `wrangler d1 migrations apply`. Each file is one transaction. */
export async function migrate(db: D1Database, folder: string): Promise<void> {
  const { results } = await db
    .prepare(
      `CREATE TABLE IF NOT EXISTS d1_migrations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT UNIQUE,
        applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
      );
      SELECT name FROM d1_migrations`,
    )
    .all<{ name: string }>();
  const applied = results.map(({ name }) => name);
  const names = readdirSync(folder)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  const unknown = applied.find((name) => !names.includes(name));
  if (unknown) {
    throw new Error(`The data is from a newer Shirase, which applied ${unknown}. Upgrade, or choose another --data.`);
  }
  for (const name of names.filter((name) => !applied.includes(name))) {
    const sql = `${readFileSync(join(folder, name), "utf8")}\n;INSERT INTO d1_migrations (name) VALUES (?)`;
    await db
      .prepare(sql)
      .bind(name)
      .run()
      .catch((error: Error) => {
        throw new Error(`The migration ${name} failed and was not applied: ${error.message}`);
      });
  }
}

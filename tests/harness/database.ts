import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";

const OURS = "name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'";

let tables: string[] | undefined;

/** The real D1, migrated and emptied: cron looks at every tenant, so one test's rows would be the next one's work. */
export async function emptyDatabase(): Promise<D1Database> {
  if (!tables) {
    await applyD1Migrations(env.DB, env.MIGRATIONS);
    const ours = `type = 'table' AND ${OURS} AND name <> 'd1_migrations'`;
    tables = (await env.DB.prepare(`SELECT name FROM sqlite_master WHERE ${ours}`).raw()).flat();
  }
  // Without the sequences, a test's ids would depend on the tests before it.
  const deletes = [...tables, "sqlite_sequence"].map((table) => `DELETE FROM "${table}"`);
  const statements = ["PRAGMA defer_foreign_keys = on", ...deletes];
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

export async function schemaOf(db: D1Database): Promise<{ type: string; name: string; sql: string }[]> {
  const { results } = await db.prepare(`SELECT type, name, sql FROM sqlite_master WHERE ${OURS} ORDER BY name`).all();
  return results.map((object) => ({ ...object, sql: object.sql.replace(/\s+/g, " ") }));
}

/** The statements that make the database again. Triggers come last, so that loading the rows counts nothing twice. */
export async function toSql(db: D1Database): Promise<string[]> {
  const schema = Object.groupBy(await schemaOf(db), ({ type }) => type);
  const inserts = [];
  for (const { name } of schema.table) {
    const columns = (await db.prepare(`PRAGMA table_info("${name}")`).all()).results.map(
      (column) => `quote("${column.name}")`,
    );
    const rows = await db.prepare(`SELECT ${columns} FROM "${name}"`).raw();
    inserts.push(...rows.map((row) => `INSERT INTO "${name}" VALUES (${row.join(", ")})`));
  }
  const made = (type: string) => schema[type].map(({ sql }) => sql);
  return [...made("table"), ...made("index"), ...inserts, ...made("trigger")];
}

/** Replaces whatever the database holds. */
export async function fromSql(db: D1Database, statements: string[]): Promise<void> {
  const drops = (await schemaOf(db)).flatMap(({ type, name }) => (type === "table" ? `DROP TABLE "${name}"` : []));
  await db.batch(["PRAGMA defer_foreign_keys = on", ...drops, ...statements].map((statement) => db.prepare(statement)));
}

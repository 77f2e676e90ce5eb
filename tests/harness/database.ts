import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import * as controlSchema from "@shirase/core/control/schema";
import { getTableName, is, Table } from "drizzle-orm";

const OURS = "name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'";

export const CONTROL_TABLES = Object.values(controlSchema)
  .filter((table) => is(table, Table))
  .map(getTableName);

/** Each binding's tables, once it has been migrated. */
const tablesOf = new Map<string, string[]>();
let inUse: string[] = [];

const run = (db: D1Database, statements: string[]) =>
  db.batch(["PRAGMA defer_foreign_keys = on", ...statements].map((statement) => db.prepare(statement)));

/** The control database has no team's tables and a team's database no control tables, so a query that crosses fails. */
async function migrate(binding: string): Promise<string[]> {
  const db = env[binding];
  await applyD1Migrations(db, env.MIGRATIONS);
  const ours = `type = 'table' AND ${OURS} AND name <> 'd1_migrations'`;
  const all = (await db.prepare(`SELECT name FROM sqlite_master WHERE ${ours}`).raw()).flat();
  const belongs = (table: string) =>
    binding === "WHOLE_DB" || table === "guards" || CONTROL_TABLES.includes(table) === (binding === "CONTROL_DB");
  await run(
    db,
    all.filter((table) => !belongs(table)).map((table) => `DROP TABLE "${table}"`),
  );
  return all.filter(belongs);
}

/** Real D1 databases, migrated and emptied: cron looks at every tenant, so one test's rows would be the next one's work. */
export async function emptyDatabases(bindings: string[]): Promise<D1Database[]> {
  inUse = bindings;
  for (const binding of bindings) {
    if (!tablesOf.has(binding)) tablesOf.set(binding, await migrate(binding));
    // A test can end in the middle of a move.
    const logging = await env[binding].prepare("SELECT name FROM sqlite_master WHERE name GLOB 'move_*'").raw();
    // Without the sequences, a test's ids would depend on the tests before it.
    await run(env[binding], [
      ...logging.map(([name]) => `DROP TRIGGER "${name}"`),
      ...[...tablesOf.get(binding), "sqlite_sequence"].map((table) => `DELETE FROM "${table}"`),
    ]);
  }
  return bindings.map((binding) => env[binding]);
}

/** Every row of every table of the world's databases, to show that a request stored nothing. */
export async function dump(): Promise<Record<string, object[]>> {
  const rows = {};
  for (const binding of inUse) {
    const [db, tables] = [env[binding], tablesOf.get(binding)];
    // Each statement takes a moment, and most tables are empty.
    const anyRow = tables.map((table) => `EXISTS (SELECT 1 FROM "${table}")`).join(" || ");
    const [[flags]] = await db.prepare(`SELECT '' || ${anyRow}`).raw();
    const used = tables.filter((_, index) => flags[index] === "1");
    const results = used.length > 0 ? await db.batch(used.map((table) => db.prepare(`SELECT * FROM "${table}"`))) : [];
    for (const table of tables) rows[table] ??= [];
    // Using a key is noted whatever comes of the request.
    for (const [index, table] of used.entries())
      rows[table] = [...rows[table], ...results[index].results.map(({ lastUsedAt, ...row }) => row)];
  }
  return rows;
}

/** Each `table.column: word` where one of the words is stored, in any table that `sqlite_master` lists. */
export async function findStored(...words: string[]): Promise<string[]> {
  const cells = Object.entries(await dump()).flatMap(([table, rows]) =>
    rows.flatMap(Object.entries).map(([column, value]) => [`${table}.${column}`, String(value)]),
  );
  const found = cells.flatMap(([place, text]) =>
    words
      .filter((word) => text.includes(word) || text.includes(JSON.stringify(word).slice(1, -1)))
      .map((word) => `${place}: ${word}`),
  );
  return [...new Set(found)];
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
  await run(db, [...drops, ...statements]);
}

/** Copies a table's first row, or its first that matches, with some columns given as SQL in which `i` counts the copies. */
export async function copyRow(world, table: string, times: number, changed: object, where = "true") {
  const first = `SELECT * FROM ${table} WHERE ${where} LIMIT 1`;
  const [row] = await world.sql(first);
  const values = Object.keys(row).map((column) => changed[column] ?? `"${column}"`);
  await world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${times})
    INSERT INTO ${table} SELECT ${values} FROM (${first}), n`);
}

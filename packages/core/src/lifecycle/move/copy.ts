import { type SQL, sql } from "drizzle-orm";
import { digestsOf } from "../../apps/api-keys.ts";
import { apiKeys } from "../../apps/schema.ts";
import { addEntries } from "../../control/directory.ts";
import { transact } from "../../platform/commit.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { type Arrival, type Changes, writePage } from "./arrival.ts";
import { changesAfter } from "./change-log.ts";
import type { Move } from "./move.ts";
import { bytesOf, onePage, type Row, type Sized, selectRows, selectSizes, selectWhere } from "./rows.ts";
import { moveChanges } from "./schema.ts";
import { sqliteSequence } from "./sqlite-tables.ts";
import { APPS, belongsToTeam, TEAM_TABLES, type TeamTable } from "./tables.ts";

/** Of any team: few tables have an index that gives one app's rows in order. The source's other teams wait meanwhile. */
const ROWS_PER_PAGE = 5000;
const CHANGES_PER_PAGE = 2000;

const TABLE_NAMES = TEAM_TABLES.map(({ name }) => name);

/** Where the page that follows this rowid ends, and whether the table ends there too. */
async function nextRange(
  { from, teamId }: Move,
  table: TeamTable,
  after: number,
): Promise<{ last: number; done: boolean }> {
  const scanned = await from.db.all<Sized>(sql`
    SELECT rowid AS row, iif(${belongsToTeam(table, teamId)}, ${bytesOf(table)}, 0) AS bytes
    FROM ${table.table} WHERE rowid > ${after} ORDER BY rowid LIMIT ${ROWS_PER_PAGE}`);
  const page = onePage(scanned);
  return { last: page.at(-1)?.row ?? after, done: page.length === scanned.length && scanned.length < ROWS_PER_PAGE };
}

/** Apps and keys from the time of one database are not in the directory. Later ones are put there as they are made. */
async function listInDirectory({ control, from, teamId }: Move, table: TeamTable, rows: Row[]): Promise<void> {
  if (table === APPS) {
    await addEntries(
      control,
      teamId,
      rows.map(({ id }) => String(id)),
    );
  } else if (table.table === apiKeys) {
    const keys = rows.map(({ appId, sealedDigest }) => ({ appId: String(appId), sealedDigest: String(sealedDigest) }));
    await addEntries(control, teamId, await digestsOf(from, keys));
  }
}

/** What makes the target's rows equal the source's. */
function differences(table: TeamTable, source: Row[], target: Row[]): Changes {
  const copies = new Map(target.map((row) => [row._rowid_, JSON.stringify(row)]));
  const put = source.filter((row) => copies.get(row._rowid_) !== JSON.stringify(row));
  for (const row of source) copies.delete(row._rowid_);
  return { table, put, removed: [...copies.keys()] };
}

/** One page of the first pass, which copies every row, or of the second, which reads both sides and mends what differs. */
export async function copyPage(move: Move, arrival: Arrival, inUse: TeamTable[]): Promise<void> {
  const { step, tableIndex, afterRow, rows } = arrival.progress;
  const table = inUse.find((each) => TEAM_TABLES.indexOf(each) >= tableIndex);
  if (!table) {
    const next = step === "copying" ? "comparing" : "catching_up";
    return writePage(move, arrival, [], { step: next, tableIndex: 0, afterRow: 0, rows: 0 });
  }
  const index = TEAM_TABLES.indexOf(table);
  const after = index === tableIndex ? afterRow : 0;
  const { last, done } = await nextRange(move, table, after);
  const page = selectWhere(table, move.teamId, sql`rowid > ${after} AND rowid <= ${last}`);
  const source = await move.from.db.all<Row>(page);
  const changes =
    step === "copying" ? { table, put: source, removed: [] } : differences(table, source, await move.to.db.all(page));
  await listInDirectory(move, table, changes.put);
  const place = done ? { tableIndex: index + 1, afterRow: 0 } : { tableIndex: index, afterRow: last };
  await writePage(move, arrival, [changes], { ...place, rows: rows + source.length });
}

type Change = typeof moveChanges.$inferSelect;

function byTable(changes: Change[]): [TeamTable, number[]][] {
  const groups = Map.groupBy(changes, ({ tableName }) => tableName);
  return TEAM_TABLES.flatMap((table): [TeamTable, number[]][] => {
    const rowids = groups.get(table.name)?.map(({ row }) => row);
    return rowids ? [[table, rowids]] : [];
  });
}

async function changesThatFit({ from, teamId }: Move, changes: Change[]): Promise<Change[]> {
  const queries = byTable(changes).map(([table, rowids]) => ({ table, query: selectSizes(table, teamId, rowids) }));
  const { rows } = await transact(
    from,
    queries.map(({ query }) => query),
  );
  const sizes = new Map(
    queries.flatMap(({ table, query }) =>
      rows(query).map(({ row, bytes }) => [`${table.name} ${row}`, bytes] as const),
    ),
  );
  return onePage(changes.map((change) => ({ ...change, bytes: sizes.get(`${change.tableName} ${change.row}`) ?? 0 })));
}

/** No id that the source has given out is given out again, so an old receipt or message can mean no other row. */
function carrySequences(sequences: (typeof sqliteSequence.$inferSelect)[]): SQL[] {
  const { name, seq } = sqliteSequence;
  return [
    sql`DELETE FROM ${sqliteSequence} WHERE ${among(name, TABLE_NAMES)}`,
    sql`INSERT INTO ${sqliteSequence} (${bare(name, seq)}) SELECT value ->> 'name', value ->> 'seq' FROM ${rowsOf(sequences)}`,
  ];
}

/** Copies one page of the rows that the change log names, as they are now. True if that was all of them. */
export async function catchUp(move: Move, arrival: Arrival): Promise<boolean> {
  const { from, teamId } = move;
  const { applied, rows: copied } = arrival.progress;
  const logged = await from.db
    .select()
    .from(moveChanges)
    .where(changesAfter(move, applied))
    .orderBy(moveChanges.seq)
    .limit(CHANGES_PER_PAGE);
  const page = await changesThatFit(move, logged);
  const reads = byTable(page).map(([table, rowids]) => ({ table, rowids, query: selectRows(table, teamId, rowids) }));
  const sequences = from.db.select().from(sqliteSequence).where(among(sqliteSequence.name, TABLE_NAMES));
  const { rows } = await transact(from, [...reads.map(({ query }) => query), sequences]);
  const changes = reads.map(({ table, rowids, query }): Changes => {
    const present = new Set(rows(query).map((row) => row._rowid_));
    return { table, put: rows(query), removed: rowids.filter((row) => !present.has(row)) };
  });
  const made = { applied: page.at(-1)?.seq ?? applied, rows: copied + page.length };
  await writePage(move, arrival, changes, made, carrySequences(rows(sequences)));
  return page.length === logged.length && logged.length < CHANGES_PER_PAGE;
}

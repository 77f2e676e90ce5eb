import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startCloudflare } from "../../../../tests/support/cloudflare/api.ts";
import { DATABASE_IDS } from "../../../../tests/support/cloudflare/runtime.ts";
import { splitAsD1Does } from "../../../../tests/support/cloudflare/statements.ts";
import { readExport } from "./backup-folder.ts";
import { readContents } from "./database.ts";
import { partsOf } from "./restore-parts.ts";

const [SOURCE, TARGET] = DATABASE_IDS;
const PART_BYTES = 150_000;
const RELEASED = ["0000_schema.sql", "0001_counters.sql"].map((name) => readFileSync(`migrations/${name}`, "utf8"));
/** Narrow rows reach D1's limit on instructions first, and each line end costs the export a function call. */
const ROWS = `
  CREATE TABLE d1_migrations (name TEXT); INSERT INTO d1_migrations VALUES ('0000_schema.sql');
  CREATE TABLE notes (a, b); CREATE TABLE numbers (n);
  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 20000) INSERT INTO numbers SELECT n FROM up;
  INSERT INTO notes SELECT n, iif(n % 500, char(13, 10), 'VALUES(''知'');') FROM numbers WHERE n <= 4000;
  INSERT INTO notes VALUES (0, replace(hex(zeroblob(60000)), '0', '知'));
  INSERT INTO notes SELECT n, hex(zeroblob(5000)) FROM numbers WHERE n <= 30`;

test("a released export goes in bounded parts, with a stop after each, and none can go in twice", async () => {
  const cloudflare = await startCloudflare();
  const folder = mkdtempSync(join(tmpdir(), "shirase-parts-"));
  onTestFinished(() => cloudflare.stop().finally(() => rmSync(folder, { recursive: true })));
  await cloudflare.execute(SOURCE, [...RELEASED, ROWS].join("\n"));
  writeFileSync(join(folder, "backup.sql"), await cloudflare.dump(SOURCE));
  const file = await readExport(join(folder, "backup.sql"));
  const account = { call: (_method, _path, { sql }) => cloudflare.execute(TARGET, sql) };

  const sizes = [];
  for (
    let progress = { rows: 0, finished: false };
    !progress.finished;
    progress = (await readContents(account, {})).restored
  ) {
    const parts = partsOf(file, progress.rows, PART_BYTES);
    const { sql } = (await parts.next()).value;
    await parts.return();
    await cloudflare.execute(TARGET, sql);
    await expect(cloudflare.execute(TARGET, sql)).rejects.toThrow(/already exists|UNIQUE/);
    sizes.push({ bytes: Buffer.byteLength(sql), statements: splitAsD1Does(sql).length });
  }

  await cloudflare.execute(TARGET, "DROP TABLE restoredParts");
  expect((await cloudflare.dump(TARGET)) === (await cloudflare.dump(SOURCE))).toBe(true);
  expect(sizes.length).toBeGreaterThan(3);
  // A row is never divided between parts, and the longest has 360 kB.
  expect(Math.max(...sizes.map(({ bytes }) => bytes))).toBeLessThan(PART_BYTES + 370_000);
  expect(sizes.reduce((sum, { statements }) => sum + statements, 0)).toBeLessThan(file.rowCount / 100);
}, 60_000);

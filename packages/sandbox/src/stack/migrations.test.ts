import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "./migrations.ts";

test("each migration is applied once and whole, or not at all", async () => {
  const folder = mkdtempSync(join(tmpdir(), "shirase-migrations-"));
  const miniflare = new Miniflare({ cf: false, modules: true, script: "export default {}", d1Databases: ["DB"] });
  onTestFinished(() => miniflare.dispose().finally(() => rmSync(folder, { recursive: true })));
  const db = await miniflare.getD1Database("DB");
  const write = (name, sql) => writeFileSync(join(folder, name), sql);
  const rows = async () => (await db.prepare("SELECT n FROM t").raw()).flat();

  write("0000_a.sql", "CREATE TABLE t (n);\nINSERT INTO t VALUES (1) -- no semicolon");
  write("0001_b.sql", "INSERT INTO t VALUES (2);\nINSERT INTO missing VALUES (1);");
  await expect(migrate(db, folder)).rejects.toThrow(/0001_b.sql failed.*no such table/);
  expect(await rows()).toEqual([1]);

  write("0001_b.sql", "INSERT INTO t VALUES (2);");
  await migrate(db, folder);
  await migrate(db, folder);
  expect(await rows()).toEqual([1, 2]);

  rmSync(join(folder, "0001_b.sql"));
  await expect(migrate(db, folder)).rejects.toThrow("newer Shirase, which applied 0001_b.sql");
});

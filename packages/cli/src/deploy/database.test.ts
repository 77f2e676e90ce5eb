import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { splitAsD1Does } from "../../../../tests/support/cloudflare/statements.ts";
import { readBlueprint } from "./blueprint.ts";
import { EMPTY, migrate, requireOurs } from "./database.ts";

vi.mock("../output.ts");

const blueprint = readBlueprint(".");
const database = { name: "shirase", uuid: "1" };
/** The ends of triggers that were cut off from their starts. */
const strays = (sql) => splitAsD1Does(sql).filter((statement) => /^\s*END\s*$/i.test(statement));

test.each([
  "CREATE TRIGGER t AFTER INSERT ON a begin DELETE FROM b; end;",
  "CREATE TRIGGER t AFTER INSERT ON a\r\nBEGIN\r\n  DELETE FROM b;\r\nEND;",
  "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE WHEN 1 THEN 2 END; END;",
])("D1's splitter, as it is reported, breaks %j", (sql) => {
  expect(strays(sql)).toHaveLength(1);
});

test("every trigger passes that splitter whole, even from a checkout with CRLF", async () => {
  const root = mkdtempSync(join(tmpdir(), "shirase-crlf-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "migrations"));
  for (const name of blueprint.migrations) {
    writeFileSync(join(root, "migrations", name), readFileSync(`migrations/${name}`, "utf8").replace(/\r?\n/g, "\r\n"));
  }
  const sent = [];
  await migrate({ ...blueprint, root }, { write: (_, sql) => sent.push(sql), run() {} }, "account", database, EMPTY);
  expect(sent.join("")).toContain("CREATE TRIGGER");
  expect(sent.flatMap(strays)).toEqual([]);
});

test("another program's database of the same name is not migrated", () => {
  const theirs = { ...EMPTY, tables: ["d1_migrations", "posts"], migrations: ["0001_posts.sql"] };
  expect(() => requireOurs(blueprint, database, theirs)).toThrow("holds tables that are not Shirase's");
  expect(() => requireOurs(blueprint, database, { ...EMPTY, tables: ["d1_migrations"] })).not.toThrow();
});

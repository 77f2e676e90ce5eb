import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { startCloudflare } from "../../../../tests/support/cloudflare/api.ts";
import { DATABASE_IDS } from "../../../../tests/support/cloudflare/runtime.ts";
import { backUp } from "./backup.ts";
import { readBlueprint } from "./blueprint.ts";
import { EMPTY, migrate } from "./database.ts";
import { findDatabases, inspectDatabases } from "./database-set.ts";
import { restore } from "./restore.ts";

vi.mock("../output.ts");
vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 });

const blueprint = readBlueprint(".");
const [first, second, ...unused] = DATABASE_IDS.map((uuid, at) => ({
  uuid,
  name: at ? `shirase-db${at + 1}` : "shirase",
}));
const START_MOVE = "UPDATE teams SET movingTo = 2; INSERT INTO usedDatabases VALUES (2, 1)";
const END_MOVE = "UPDATE teams SET database = 2, movingTo = NULL";
const addTeam = (id) => `INSERT INTO teams (id, name, syncedVersion, createdAt) VALUES ('${id}', '', 1, 0)`;

let account: Awaited<ReturnType<typeof startCloudflare>>;
let scratch: string;
let folder: string;
const inFirst = (sql) => account.execute(first.uuid, sql);

/** Real databases with no Wrangler between. `meanwhile` runs in the first one as soon as one has been exported. */
function job({ meanwhile = "", databases = [first, second] } = {}) {
  const wrangler = {
    write: (_, sql) => sql,
    async run([, verb, ...args], { d1_databases: [{ database_id: id }] }) {
      const value = args.at(-1).replace(/^--\w+=/, "");
      if (verb === "execute") return account.execute(id, value);
      writeFileSync(value, await account.dump(id));
      if (meanwhile) await inFirst(meanwhile);
      meanwhile = "";
    },
  };
  const cloudflare = {
    find: async () => undefined,
    list: async () => databases,
    call: (_, path, { sql }) => account.execute(path.split("/")[3], sql),
  };
  return { blueprint, wrangler, cloudflare };
}

beforeAll(async () => {
  account = await startCloudflare();
  scratch = mkdtempSync(join(tmpdir(), "shirase-backup-"));
  for (const database of [first, second]) await migrate(blueprint, job().wrangler, "", database, EMPTY);
  return () => account.stop().finally(() => rmSync(scratch, { recursive: true }));
});

beforeEach(async () => {
  folder = mkdtempSync(join(scratch, "backup-"));
  await inFirst(`DELETE FROM teams; DELETE FROM usedDatabases; DELETE FROM sqlite_sequence; ${addTeam("old")}`);
});

test.each([
  ["starts", START_MOVE],
  ["starts and ends", `${START_MOVE}; ${END_MOVE}`],
])("a backup during which a move %s is not finished, and can be repeated after it", async (_, meanwhile) => {
  await expect(backUp(job({ meanwhile }), folder)).rejects.toThrow("A team moved to another database meanwhile");
  expect(existsSync(join(folder, "backup.json"))).toBe(false);
  await inFirst(END_MOVE);
  await backUp(job(), folder);
  expect(JSON.parse(readFileSync(join(folder, "backup.json"), "utf8")).digests).toHaveLength(2);
});

test("during a move a backup does not start, and a deploy is told", async () => {
  await inFirst(START_MOVE);
  await expect(backUp(job(), folder)).rejects.toThrow("A team is moving");
  expect((await inspectDatabases(job(), { name: "shirase", found: [first, second] })).moving).toBe(true);
});

test("a team made during a backup is restored, to be set up again, and team numbers stay short", async () => {
  await backUp(job({ meanwhile: addTeam("new") }), folder);
  await restore(job(), folder, { name: "restored", found: unused.slice(0, 2) }, {});
  const [, { results }] = await account.execute(
    unused[0].uuid,
    `${addTeam("next")}; SELECT id, number, syncedVersion FROM teams ORDER BY number`,
  );
  expect(results.map(Object.values)).toEqual([
    ["old", 1, 0],
    ["new", 2, 0],
    ["next", 1_000_003, 1],
  ]);
});

test("a set that lacks a database is refused by its name", async () => {
  await inFirst(END_MOVE);
  await expect(inspectDatabases(job(), { name: "shirase", found: [first] })).rejects.toThrow(
    "there are teams in shirase-db2, which is missing",
  );
  const { cloudflare } = job({ databases: [first, unused[0]] });
  await expect(findDatabases(cloudflare, blueprint, undefined, {})).rejects.toThrow("but not shirase-db2");
});

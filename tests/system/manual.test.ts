import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Miniflare } from "miniflare";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { startTestStack, type TestStack } from "../support/stack.ts";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const WAIT = { timeout: 30_000 };

const samplesIn = (page: string, language: string) =>
  [...readFileSync(page, "utf8").matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(
    ([, code]) => code,
  );

let stack: TestStack;
beforeAll(async () => {
  stack = await startTestStack();
  return () => stack.stop();
});

test.each([
  "README.md",
  "docs/api.md",
  "docs/segments.md",
  "docs/journeys.md",
  "docs/reminders.md",
  "docs/inbox.md",
  "docs/restraint.md",
  "docs/expo.md",
  "docs/webhooks.md",
])("the curl commands in %s succeed", async (page) => {
  const commands = samplesIn(page, "sh").filter((code) => code.includes('"$SHIRASE_URL/'));
  const env = {
    PATH: process.env.PATH,
    SHIRASE_URL: stack.url,
    SHIRASE_API_KEY: stack.keys.full,
    SHIRASE_PUBLIC_KEY: stack.keys.subscribe,
  };
  const script = ['set -e; curl() { command curl -sS --fail-with-body "$@"; echo; }', ...commands].join("\n");
  const { stdout } = await promisify(execFile)("bash", ["-c", script], { env });
  expect(stdout).toMatch(/^\{"/);
});

test("the inbox recipe loses nothing and repeats nothing when the customer's server crashes", async () => {
  const { saveReply, removeStaff, flush } = await import(
    `data:text/javascript,${encodeURIComponent(samplesIn("docs/inbox.md", "js")[0])}`
  );
  const customer = new Miniflare({ modules: true, script: "", d1Databases: ["DB"], cf: false });
  onTestFinished(() => customer.dispose());
  const db = await customer.getD1Database("DB");
  await db.exec(
    `${samplesIn("docs/inbox.md", "sql")[0]}CREATE TABLE replies (id, text); CREATE TABLE staff (shopId, userId);`,
  );
  const shirase = { url: stack.url, key: stack.keys.notify };
  const crashingAfterTheCall = { prepare: (query: string) => db.prepare(query.replace(/^DELETE/, "CRASH")) };
  const titles = async () => (await stack.api("GET", "/users/staff1/inbox")).body.data.map(({ body }) => body);
  const device = await stack.subscribe({ userId: "staff1" });

  await saveReply(db, { id: 1, shopId: 1, userId: "staff1", text: "" });
  await saveReply(db, { id: 2, shopId: 1, userId: "staff1", text: "Mended" });
  await expect(flush(db, { ...shirase, key: "sk_wrong" })).rejects.toThrow("INVALID_API_KEY");
  await expect(flush(crashingAfterTheCall, shirase)).rejects.toThrow("CRASH");
  await flush(db, shirase);
  await saveReply(db, { id: 3, shopId: 2, userId: "staff1", text: "Elsewhere" });
  await flush(db, shirase);
  await expect.poll(titles, WAIT).toEqual(["Elsewhere", "Mended"]);
  await expect
    .poll(() => device.messages.map(({ text }) => JSON.parse(text).notification.body), WAIT)
    .toEqual(["Mended", "Elsewhere"]);

  await removeStaff(db, { shopId: 1, userId: "staff1" });
  await flush(db, shirase);
  expect(await titles()).toEqual(["Elsewhere"]);
  expect((await db.prepare("SELECT error FROM outbox").all()).results).toEqual([
    { error: expect.stringContaining("body") },
  ]);
});

test("every link in the manual leads to a page and a heading that exist, and the README lists every page", () => {
  const anchorsOf = (page: string) =>
    [...readFileSync(page, "utf8").matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w\- ]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !readFileSync("README.md", "utf8").includes(`(${page})`))).toEqual([]);
});

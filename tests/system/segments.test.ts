import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { callTool } from "../support/mcp.ts";
import { startTestStack } from "../support/stack.ts";

test("segments are made, counted, sent to, exported and imported through the CLI and MCP", async () => {
  const stack = await startTestStack();
  const folder = mkdtempSync(join(tmpdir(), "shirase-segments-"));
  onTestFinished(async () => {
    await stack.stop();
    rmSync(folder, { recursive: true });
  });
  const tool = (name: string, args = {}) => callTool(stack, name, args);
  const run = (...args: string[]) =>
    shirase(args, { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
  const send = (...args: string[]) => run("send", "--title", "Hello", "--body", "World", ...args);
  const device = await stack.subscribe({ locale: "de", topics: ["news"] });
  await stack.subscribe({ locale: "de" });
  await stack.subscribe({ locale: "ja", topics: ["news"] });

  const german = '{"field": "locale", "op": "eq", "value": "de"}';
  expect((await run("segments", "set", "german", "--where", german)).stdout).toBe("Saved german: language is de\n");
  expect((await run("segments", "get", "german")).stdout).toContain("It has 2 devices now.");
  expect((await send("--segment", "german", "--topic", "news", "--wait")).stdout).toContain("1 sent");
  expect(device.messages).toHaveLength(1);
  await stack.subscribe({ userId: "ana", topics: ["news"], tags: ["beta"] });
  await stack.subscribe({ userId: "ana", topics: ["news"] });
  const joined = await send("--user", "ana", "--topic", "news", "--tag", "beta", "--dry-run");
  expect(joined.stdout).toContain("has 1 device.");
  await stack.api("DELETE", "/users/ana");
  expect((await send("--where", "null")).stderr).toContain("to.where: must be an object");
  expect((await run("subscribers", "remove", "--device", device.id, "--where", german)).stdout).toContain("1 device.");

  // It sorts before the segment that it needs.
  await tool("save_segment", { label: "a/others", where: { not: { segment: "german" } } });
  expect(await tool("count_audience", { to: { segment: "a/others" } })).toEqual({ devices: 1, exact: true });
  expect((await run("segments", "delete", "german")).stderr).toContain("is used by the segment a/others");
  const rule = { time: "09:00", to: { segment: "a/others" }, payload: { title: "Daily", body: "News" } };
  await stack.api("PUT", "/schedules/daily", rule);
  const saved = async () => (await tool("list_segments")).data.map(({ label, where }) => ({ label, where }));
  const before = await saved();

  for (const file of ["all.csv", "all.jsonl"].map((name) => join(folder, name))) {
    expect((await run("export", file)).stdout).toContain("2 segments");
    await stack.api("DELETE", "/schedules/daily");
    for (const label of ["a/others", "german"]) await tool("delete_segment", { label });
    expect(JSON.parse((await run("import", file, "--json")).stdout)).toMatchObject({ created: 3 });
    expect(await saved()).toEqual(before);
  }
  expect(before).toHaveLength(2);
});

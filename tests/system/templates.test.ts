import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { callTool } from "../support/mcp.ts";
import { startTestStack } from "../support/stack.ts";

test("templates are made, previewed, sent, exported and imported through the CLI and MCP", async () => {
  const stack = await startTestStack();
  const folder = mkdtempSync(join(tmpdir(), "shirase-templates-"));
  onTestFinished(async () => {
    await stack.stop();
    rmSync(folder, { recursive: true });
  });
  const tool = (name: string, args = {}) => callTool(stack, name, args);
  const run = (...args: string[]) =>
    shirase(args, { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
  await stack.api("PUT", "/users/ana", { attributes: { name: "Ana" } });
  const device = await stack.subscribe({ userId: "ana" });

  await run("templates", "set", "shipped", "--title", "Order {{ vars.order }}", "--body", "For {{ user.name }}");
  const previewed = await run("templates", "preview", "shipped", "--user", "ana", "--vars", '{"order": 7}');
  expect(previewed.stdout).toMatch(/Order 7\n.*For Ana/);
  expect(previewed.stderr).toContain("user.name has no default");
  await run("send", "--template", "shipped", "--vars", '{"order": 8}', "--wait");
  expect(device.messages.map(({ text }) => JSON.parse(text).notification)).toMatchObject([
    { title: "Order 8", body: "For Ana" },
  ]);
  expect((await run("send", "--body", "B", "--dry-run")).stderr).toContain("--title");

  for (const label of ["a/b", "gone"])
    await tool("save_template", {
      label,
      payload: { title: '={{ vars.a.b }}, "x"', body: "Two\nlines", vars: { a: { b: 1 } } },
    });
  expect(await tool("preview_template", { payload: { template: "a/b" } })).toMatchObject({ title: '=1, "x"' });
  await stack.api("PUT", "/schedules/daily", { time: "09:00", payload: { template: "gone" } });
  await tool("delete_template", { label: "gone" });
  const saved = async () =>
    [...(await tool("list_templates")).data, ...(await stack.api("GET", "/schedules")).body.data].map(
      ({ label, payload }) => ({ label, payload }),
    );
  const before = await saved();

  for (const file of ["all.csv", "all.jsonl"].map((name) => join(folder, name))) {
    expect((await run("export", file)).stdout).toContain("2 templates");
    await stack.api("DELETE", "/schedules/daily");
    for (const label of ["a/b", "shipped"]) await tool("delete_template", { label });
    expect(JSON.parse((await run("import", file, "--json")).stdout)).toMatchObject({ created: 3, rejected: 0 });
    expect(await saved()).toEqual(before);
  }
});

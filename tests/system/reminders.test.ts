import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { startTestStack } from "../support/stack.ts";

test("the CLI and MCP set a plan, show it and snooze it", async () => {
  const stack = await startTestStack();
  const mcp = new Client({ name: "test", version: "1" });
  onTestFinished(async () => {
    await mcp.close();
    await stack.stop();
  });
  const env = { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.notify };
  const run = (line: string) => shirase(["reminders", ...line.split(" "), "--user", "ana"], { env });
  const requestInit = { headers: { Authorization: `Bearer ${stack.keys.notify}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }));
  const call = async (name: string, input: object) =>
    (await mcp.callTool({ name, arguments: { ...input } })).structuredContent;

  const when = { times: ["08:00", "20:00"], rrule: "FREQ=DAILY;INTERVAL=3", start: "2100-01-05", until: "2100-01-08" };
  const unless = { event: "taken", within: 7200 };
  const payload = { title: "Pill", body: "Now", actions: [{ action: "snooze", title: "Snooze", seconds: 600 }] };
  const plan = { ...when, unless, inbox: true, payload };
  const flags = `--time 20:00,8:00 --rrule ${when.rrule} --start ${when.start} --until ${when.until}`;
  await run(`set a ${flags} --unless ${JSON.stringify(unless)} --inbox --snooze 10m --title Pill --body Now`);
  await call("put_reminder", { userId: "ana", label: "b", ...plan });
  expect((await call("list_reminders", { userId: "ana" })).data).toMatchObject([plan, plan]);
  expect((await run("get a")).stdout).toContain("Every 3 days at 08:00 and 20:00, from 2100-01-05 until 2100-01-08");
  expect((await call("preview_recurrence", { ...when, timezone: "UTC" })).occurrences).toHaveLength(4);

  // In place of waiting for their minute.
  await (await stack.db()).prepare("UPDATE reminders SET lastDate = '2020-01-01T08:00'").run();
  expect((await run("snooze a --for 10m")).stdout).toContain("a goes out again at");
  expect(await call("snooze_reminder", { userId: "ana", label: "b", seconds: 600 })).toHaveProperty("snoozedUntil");
});

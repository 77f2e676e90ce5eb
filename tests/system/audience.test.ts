import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { startTestStack } from "../support/stack.ts";

test("attributes, events and reports work through the CLI and MCP", async () => {
  const stack = await startTestStack();
  const mcp = new Client({ name: "test", version: "1" });
  onTestFinished(async () => {
    await mcp.close();
    await stack.stop();
  });
  const requestInit = { headers: { Authorization: `Bearer ${stack.keys.full}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }));
  const tool = async (name: string, args = {}) => (await mcp.callTool({ name, arguments: args })).structuredContent;
  const run = async (...args: string[]) =>
    (await shirase(args, { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } })).stdout;
  const device = await stack.subscribe({ userId: "ana" });

  await tool("update_user", { userId: "ana", attributes: { trial: true } });
  const values = ["spent=12.50", "zip=007", 'code="12"', "paid=true"].flatMap((pair) => ["--set", pair]);
  expect(await run("users", "update", "ana", ...values, "--unset", "trial", "--add-tag", "vip")).toBe(
    'Tags: vip\nAttributes: {"spent":12.5,"zip":"007","code":"12","paid":true}\n',
  );
  expect(await tool("update_device", { subscriptionId: device.id, addTags: ["beta"] })).toMatchObject({
    tags: ["beta"],
  });

  const actions = [{ action: "buy", title: "Buy" }];
  const { id } = (await stack.api("POST", "/notify", { title: "Sale", body: "Now", campaign: "=spring", actions }))
    .body;
  await expect.poll(() => device.messages.length, { timeout: 30_000 }).toBe(1);
  const { receipt } = JSON.parse(device.messages[0].text).shirase;
  await stack.api("POST", "/receipts", { receipt, event: "clicked", action: "buy" });
  await run("events", "track", "purchase", "--user", "ana", "--id", "7", "--value", "12.50", "--currency", "eur");
  expect(await tool("track_event", { name: "purchase", userId: "ana", id: "7" })).toEqual({ accepted: 0, repeated: 1 });
  await expect
    .poll(async () => (await tool("get_report")).total, { timeout: 30_000 })
    .toEqual({ sent: 1, clicked: 1, conversions: { count: 1, value: { EUR: 12.5 } } });

  const [csv, status, events] = await Promise.all([
    run("reports", "--csv"),
    run("status", id),
    run("events", "list", "--user", "ana"),
  ]);
  expect(csv).toContain(`"'=spring","1","1","1","12.5"`);
  expect(status).toMatch(/Buttons +buy 1\nConversions +1 for 12.50 EUR/);
  expect(events).toMatch(/purchase +12.50 EUR/);
  expect((await tool("get_user", { userId: "ana" })).events.data).toHaveLength(1);
  expect((await tool("list_known_names")).events).toEqual(["purchase"]);
  expect((await tool("get_audience_health")).sends).toMatchObject([{ id, clicked: 1 }]);
});

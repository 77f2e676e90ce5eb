import { once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { Shirase, signUserToken } from "../../packages/sdk/src/index.ts";
import { shirase } from "../support/cli.ts";
import { startTestStack } from "../support/stack.ts";

test("an entry from the CLI reaches a socket through the Pages origin, and the CLI and MCP list it", async () => {
  const stack = await startTestStack();
  const mcp = new Client({ name: "test", version: "1" });
  onTestFinished(async () => {
    await mcp.close();
    await stack.stop();
  });
  const run = (...args: string[]) =>
    shirase(args, { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.notify } });
  const device = await stack.subscribe({ userId: "ana" });
  const token = await signUserToken("ana", stack);
  const { url } = await new Shirase({ url: stack.url, apiKey: stack.keys.subscribe }).inbox.ticket({ token });
  const socket = new WebSocket(url);
  await once(socket, "open");

  const [[signal], sent] = await Promise.all([
    once(socket, "message"),
    run("send", "--title", "Lunch", "--body", "Friday", "--user", "ana", "--inbox", "--no-push", "--wait"),
  ]);
  socket.close();
  expect([String(signal), sent.code, device.messages]).toEqual(['{"type":"changed"}', 0, []]);
  expect((await run("users", "inbox", "ana", "--unread")).stdout).toMatch(/unread .*Lunch/);

  const requestInit = { headers: { Authorization: `Bearer ${stack.keys.notify}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }));
  const entries = async (filter: object) =>
    (await mcp.callTool({ name: "get_inbox", arguments: { userId: "ana", ...filter } })).structuredContent.data;
  expect([await entries({ unread: true }), await entries({ archived: true })]).toMatchObject([
    [{ title: "Lunch" }],
    [],
  ]);
});

import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { startTestStack, type TestStack } from "../support/stack.ts";

const HELLO = { title: "Hello", body: "World" };
const WAIT = { timeout: 30_000 };
const NOTIFY_TOOLS = [
  "send_notification",
  "cancel_by_replace_key",
  "get_stats",
  "trace_delivery",
  "get_inbox",
  "get_user",
  "update_user",
  "track_event",
  "list_known_names",
  "get_report",
  "get_audience_health",
  "list_notifications",
  "get_notification",
  "count_audience",
  "list_segments",
  "save_segment",
  "delete_segment",
  "list_templates",
  "preview_template",
  "save_template",
  "delete_template",
  "list_journeys",
  "list_user_journeys",
  "save_journey",
  "test_journey",
  "preview_recurrence",
  "list_reminders",
  "put_reminder",
  "snooze_reminder",
  "list_feeds",
];
const KEY_TOOLS = ["preview_feed", "put_feed", "update_device", "list_api_keys", "create_api_key", "delete_api_key"];

let stack: TestStack;
beforeAll(async () => {
  stack = await startTestStack();
  return () => stack.stop();
});

async function connect(key: string, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", stack.url), { requestInit }));
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name: string, args?: object) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
      expect(isError, content[0].text).toBeFalsy();
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    },
    async refusal(name: string, args?: object) {
      const { isError, content } = await client.callTool({ name, arguments: args });
      expect(isError, content[0].text).toBe(true);
      return content[0].text;
    },
  };
}

async function keyOfAnotherTenant() {
  const post = (path: string, body: object, Cookie = "") =>
    fetch(`${stack.url}/api${path}`, {
      method: "POST",
      headers: { Origin: stack.url, "Content-Type": "application/json", Cookie },
      body: JSON.stringify(body),
    });
  const signUp = await post("/auth/sign-up/email", {
    name: "Other",
    email: "other@example.com",
    password: "a long enough password",
  });
  const [cookie] = signUp.headers.getSetCookie()[0].split(";");
  const app = await (await post("/v1/apps", { name: "Other", siteUrl: "https://other.example.com" }, cookie)).json();
  return (await (await post(`/v1/apps/${app.id}/keys`, { name: "full", scope: "full" }, cookie)).json()).key;
}

test.each([
  ["legacy", /^2025-/],
  ["auto", /^2026-/],
])("a %s client sends once, and traces the push to its device", async (mode, revision) => {
  const userId = `${mode}/ü ?#`;
  const device = await stack.subscribe({ userId });
  const mcp = await connect(stack.keys.notify, { versionNegotiation: { mode } });
  expect(mcp.client.getNegotiatedProtocolVersion()).toMatch(revision);
  const before = await mcp.call("get_stats");

  const send = { ...HELLO, to: { userIds: [userId] }, idempotencyKey: mode };
  const { id, queued } = await mcp.call("send_notification", send);
  expect(queued).toBe(1);
  expect((await mcp.call("send_notification", send)).id).toBe(id);
  const delivery = { subscriptionId: device.id, outcome: "sent" };
  await expect
    .poll(() => mcp.call("trace_delivery", { notificationId: id }), WAIT)
    .toMatchObject({ notification: { status: "done" }, data: [delivery] });
  expect(device.messages.map(({ text }) => JSON.parse(text).notification.title)).toEqual(["Hello"]);

  for (const owner of [{ userId }, { subscriptionId: device.id }]) {
    expect((await mcp.call("trace_delivery", owner)).data).toMatchObject([{ ...delivery, notificationId: id }]);
  }
  expect((await mcp.call("trace_delivery", { notificationId: id, outcome: "failed" })).data).toEqual([]);
  const missed = await mcp.call("send_notification", { ...HELLO, to: { userIds: [userId] }, exceptUserIds: [userId] });
  for (const only of [{}, { notificationId: missed.id }]) {
    const { trace } = await mcp.call("trace_delivery", { userId, ...only });
    expect([trace.obstacles, trace.data[0]]).toMatchObject([[], { notificationId: missed.id, code: "excepted" }]);
  }
  expect(await mcp.call("get_stats", { days: 2 })).toMatchObject({
    totalSent: before.totalSent + 1,
    daily: { data: [{}, {}] },
  });
});

test("a key sees and uses only the tools of its scope, and the manual lists them all", async () => {
  expect(await (await connect(stack.keys.full)).names()).toEqual([...NOTIFY_TOOLS, ...KEY_TOOLS]);
  expect(readFileSync("docs/mcp.md", "utf8").match(/(?<=^\| `)\w+/gm)).toEqual([...NOTIFY_TOOLS, ...KEY_TOOLS]);

  const mcp = await connect(stack.keys.notify);
  const keys = (await stack.api("GET", "/keys")).body.data.map(({ id }) => id);
  expect(await mcp.names()).toEqual(NOTIFY_TOOLS);
  expect(await mcp.refusal("list_api_keys")).toMatch(/^INSUFFICIENT_SCOPE.*full/);
  expect(await mcp.refusal("create_api_key", { name: "more", scope: "full" })).toMatch(/^INSUFFICIENT_SCOPE/);
  expect(await mcp.refusal("delete_api_key", { id: keys[0] })).toMatch(/^INSUFFICIENT_SCOPE/);
  expect((await stack.api("GET", "/keys")).body.data.map(({ id }) => id)).toEqual(keys);
});

test("a key that a tool made works until a tool deletes it, in an open connection too", async () => {
  const admin = await connect(stack.keys.full);
  const { id, key } = await admin.call("create_api_key", { name: "agent", scope: "notify" });
  const agent = await connect(key);
  await agent.call("get_stats");
  const listed = await admin.call("list_api_keys");
  expect(listed.data).toContainEqual(expect.objectContaining({ id, name: "agent", scope: "notify" }));
  expect(JSON.stringify(listed)).not.toContain(key);

  expect(await admin.call("delete_api_key", { id })).toEqual({ id, deleted: true });
  await expect(agent.call("get_stats")).rejects.toThrow("INVALID_API_KEY");
});

test("another tenant's key reaches nothing of this one's", async () => {
  const device = await stack.subscribe({ userId: "ours" });
  const { id } = (await stack.api("POST", "/notify", { ...HELLO, to: { userIds: ["ours"] } })).body;
  await expect.poll(async () => (await stack.api("GET", `/notifications/${id}`)).body.status, WAIT).toBe("done");
  const [ourKey] = (await stack.api("GET", "/keys")).body.data;
  const other = await connect(await keyOfAnotherTenant());

  expect(await other.refusal("trace_delivery", { notificationId: id })).toMatch(/^NOT_FOUND/);
  expect(await other.refusal("trace_delivery", { subscriptionId: device.id })).toMatch(/^NOT_FOUND/);
  expect(await other.refusal("delete_api_key", { id: ourKey.id })).toMatch(/^NOT_FOUND/);
  expect((await other.call("trace_delivery", { userId: "ours" })).data).toEqual([]);
  expect((await other.call("list_api_keys")).data.map(({ id }) => id)).not.toContain(ourKey.id);
  expect(await other.call("get_stats")).toMatchObject({ activeSubscribers: 0, totalSent: 0 });
  for (const audience of [{}, { to: { userIds: ["ours"] } }, { endpoint: device.subscription.endpoint }]) {
    expect((await other.call("send_notification", { ...HELLO, ...audience })).queued).toBe(0);
  }
});

test("bad arguments are refused by name, and send nothing", async () => {
  const mcp = await connect(stack.keys.full);
  const sent = async () => (await stack.api("GET", "/notifications")).body.data.length;
  const before = await sent();
  for (const [tool, args, said] of [
    ["send_notification", { ...HELLO, userIds: ["u1"] }, "userIds: is not a known field"],
    ["send_notification", { ...HELLO, to: {} }, "to: must have userIds"],
    ["send_notification", { title: "Hello" }, "MISSING_FIELDS: body"],
    ["send_notification", { ...HELLO, body: "x".repeat(5000) }, "PAYLOAD_TOO_LARGE"],
    ["send_notification", { ...HELLO, idempotencyKey: "注文" }, "idempotencyKey"],
    ["trace_delivery", {}, "must have notificationId"],
    ["trace_delivery", { userId: "." }, "userId: is not an id"],
    ["trace_delivery", { userId: "u1", outcome: "sent" }, "outcome: needs notificationId"],
    ["delete_api_key", { id: `../apps/${stack.appId}` }, "NOT_FOUND"],
    ["create_api_key", { name: "x", scope: "admin" }, "INVALID_SCOPE"],
  ]) {
    expect(await mcp.refusal(tool, args)).toContain(said);
  }
  await expect(mcp.client.callTool({ name: "send" })).rejects.toThrow("There is no tool send");
  expect(await sent()).toBe(before);
});

test("without a secret key, from a page or with too much, a request is refused at the door", async () => {
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const knock = async (headers: object, body = ping) => {
    const response = await fetch(`${stack.url}/mcp`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...headers },
      body,
    });
    const text = await response.text();
    return [response.status, response.ok ? "" : JSON.parse(text).code];
  };
  const full = { Authorization: `Bearer ${stack.keys.full}` };
  expect(await knock(full)).toEqual([200, ""]);
  expect(await knock({})).toEqual([401, "UNAUTHORIZED"]);
  expect(await knock({ Authorization: "Bearer sk_wrong" })).toEqual([401, "INVALID_API_KEY"]);
  expect(await knock({ Authorization: `Bearer ${stack.keys.subscribe}` })).toEqual([403, "INSUFFICIENT_SCOPE"]);
  expect(await knock({ ...full, Origin: "https://page.example.com" })).toEqual([403, "ORIGIN_NOT_ALLOWED"]);
  expect(await knock(full, ping.padEnd(2 ** 20 + 1))).toEqual([413, "PAYLOAD_TOO_LARGE"]);
  expect((await knock(full, "{"))[0]).toBe(400);
  expect((await fetch(`${stack.url}/mcp`, { headers: full })).status).toBe(405);
});

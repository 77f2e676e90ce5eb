import { env } from "cloudflare:workers";
import { LIMITS } from "@shirase/contract/limits";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";
import { HUB_URL } from "./hubs.ts";

const CHANGED = '{"type":"changed"}';
const toAna = { inbox: true, to: { userIds: ["ana"] } };

function follow(socket: WebSocket) {
  const messages = [];
  let answered = () => {};
  socket.accept();
  socket.addEventListener("message", ({ data }) => void (data === "pong" ? answered() : messages.push(data)));
  onTestFinished(() => socket.close());
  return {
    socket,
    closed: new Promise((resolve) => socket.addEventListener("close", ({ code }) => resolve(code))),
    /** What has come since the last call. A ping's answer comes after all that was sent before it. */
    async heard() {
      await new Promise<void>((resolve) => {
        answered = resolve;
        socket.send("ping");
      });
      return messages.splice(0);
    },
  };
}

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const hubCalls = [];
  world.limits.intercept = (call, perform) => {
    if (call.to === "hub") hubCalls.push(call);
    return perform();
  };
  async function ticket(userId: string, lifetime = 7200, of = app) {
    const options = { key: of.keys.subscribe, headers: { "Shirase-User": await of.token(userId, lifetime) } };
    return (await of.ok("POST", "/me/inbox/ticket", undefined, options)).url;
  }
  const open = (url: string, headers: object = { Upgrade: "websocket" }) =>
    world.request("GET", url.replace("wss://push.example.com", ""), undefined, headers);
  const listen = async (...user: Parameters<typeof ticket>) => follow((await open(await ticket(...user))).socket);
  return { world, app, hubCalls, ticket, open, listen };
}

test("a new entry is signalled to each of its user's sockets, and to no other user or app", async () => {
  const { world, app, listen } = await setUp();
  const long = "あ".repeat(120);
  const sockets = [
    await listen("ana"),
    await listen("ana"),
    await listen(long),
    await listen("ben"),
    await listen("ana", 3600, await world.tenant()),
  ];
  await app.send({ inbox: true, to: { userIds: ["ana", long] } });
  await app.send({ to: { userIds: ["ben"] } });
  expect(await Promise.all(sockets.map(({ heard }) => heard()))).toEqual([[CHANGED], [CHANGED], [CHANGED], [], []]);
});

test("each change to an entry is signalled, and a repeat that changes nothing is not", async () => {
  const { app, listen } = await setUp();
  await app.send(toAna);
  const [{ id }] = (await app.ok("GET", "/users/ana/inbox")).data;
  const { heard } = await listen("ana");
  for (const path of [`${id}/read`, `${id}/unread`, `${id}/archive`, `${id}/unarchive`, "read-all"]) {
    for (const expected of [[CHANGED], []]) {
      await app.ok("POST", `/users/ana/inbox/${path}`);
      expect(await heard(), path).toEqual(expected);
    }
  }
});

test("a revoke, a restore and a click on the push are signalled", async () => {
  const { world, app, listen } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  await app.send({ ...toAna, resources: ["report"] });
  const [ana, ben] = [await listen("ana"), await listen("ben")];
  await app.ok("POST", "/resources/report/revoke", { userIds: ["ana"] });
  expect([await ana.heard(), await ben.heard()]).toEqual([[CHANGED], []]);
  await app.ok("POST", "/resources/report/restore");
  expect(await ana.heard()).toEqual([CHANGED]);
  await app.ok("POST", "/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });
  await world.settle();
  expect(await ana.heard()).toEqual([CHANGED]);
});

test("a broadcast calls the hubs by the page, and not at all before or after anyone listens", async () => {
  const { world, app, hubCalls, listen } = await setUp();
  await app.ok("POST", "/users/import", { users: Array.from({ length: 300 }, (_, index) => ({ id: `u${index}` })) });
  const callsOfBroadcast = async () => {
    hubCalls.length = 0;
    await app.send({ inbox: true });
    return hubCalls.length;
  };
  expect(await callsOfBroadcast()).toBe(0);
  const { heard } = await listen("u7");
  expect([await callsOfBroadcast(), await heard()]).toEqual([4, [CHANGED]]);
  world.advance(HOUR + 10 * MINUTE);
  expect(await callsOfBroadcast()).toBe(0);
});

test("an app's first listener hears of an entry whose planning began before they connected", async () => {
  const { world, app, listen } = await setUp();
  await app.notify(toAna);
  let listener: Awaited<ReturnType<typeof listen>>;
  world.limits.intercept = async ({ queries }, perform) => {
    if (queries?.some((query) => query.includes('INSERT OR IGNORE INTO "inboxEntries"')))
      listener = await listen("ana");
    return perform();
  };
  await world.drain();
  expect(await listener.heard()).toEqual([CHANGED]);
});

test("a hub that fails loses neither the entry nor the push", async () => {
  const { world, app, ticket } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  await ticket("ana");
  world.limits.intercept = ({ to }, perform) => (to === "hub" ? Promise.reject(new Error("overloaded")) : perform());
  await app.send(toAna);
  expect([(await app.ok("GET", "/users/ana/inbox")).unread, device.received().length]).toEqual([1, 1]);
  expect(world.logs).toContainEqual(expect.objectContaining({ event: "inbox.signal_failed" }));
});

test("a ticket names nobody, and opens nothing once it is changed, a minute old or past its token", async () => {
  const { world, ticket, open } = await setUp();
  const [url, brief] = [await ticket("ana@example.com"), await ticket("ana", 10)];
  expect(url).toMatch(/^wss:\/\/push\.example\.com\/api\/socket\?ticket=[\w.-]+$/);
  expect((await open(url, {})).body.error).toBe("Open this URL as a WebSocket.");
  for (const wrong of [url.slice(0, -4), `${url}AAAA`, "/api/socket", "/api/socket?ticket=%"])
    expect((await open(wrong)).status).toBe(401);
  world.advance(MINUTE - 1);
  expect((await open(brief)).status).toBe(401);
  expect(await follow((await open(url)).socket).heard()).toEqual([]);
  world.advance(1);
  expect((await open(url)).status).toBe(401);
});

test("a socket ends when its token does, and the user's others go on", async () => {
  const { app, listen } = await setUp();
  const [lasting, brief] = [await listen("ana"), await listen("ana", 1)];
  expect(await brief.closed).toBe(4001);
  await app.send(toAna);
  expect(await lasting.heard()).toEqual([CHANGED]);
});

test("erasure ends the user's sockets, and a new identity secret everyone's", async () => {
  const { app, listen } = await setUp();
  await app.send(toAna);
  const [ana, ben] = [await listen("ana"), await listen("ben")];
  await app.ok("DELETE", "/users/ana");
  expect([await ana.closed, await ben.heard()]).toEqual([4002, []]);
  await app.ok("POST", "/identity-secret/rotate");
  expect(await ben.closed).toBe(4002);
});

test("a user's socket past the limit closes their oldest, and one that talks is closed", async () => {
  const { world, listen } = await setUp();
  const sockets = [];
  for (let count = 0; count <= LIMITS.socketsPerUser; count++) sockets.push(await listen("ana", 600 + count));
  expect([await sockets[0].closed, await sockets[1].heard()]).toEqual([4003, []]);
  sockets[1].socket.send("hello");
  expect(await sockets[1].closed).toBe(1003);
  expect(world.logs).toEqual([]);
});

test("a signal for more sockets than a burst still reaches every one", async () => {
  const hub = env.INBOX_HUBS.get(env.INBOX_HUBS.newUniqueId());
  const signals = Array.from({ length: 520 }, async (_, index) => {
    const headers = { Upgrade: "websocket" };
    const { socket } = follow((await hub.fetch(`${HUB_URL}?tag=${index}&lifetime=${HOUR}`, { headers })).webSocket);
    return { first: new Promise((resolve) => socket.addEventListener("message", ({ data }) => resolve(data))) };
  });
  const sockets = await Promise.all(signals);
  await hub.fetch(HUB_URL, { method: "POST", body: JSON.stringify({ type: "changed" }) });
  expect(await Promise.all(sockets.map(({ first }) => first))).toEqual(Array(520).fill(CHANGED));
});

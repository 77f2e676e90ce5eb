import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { InboxTicket } from "@shirase/contract/inbox";
import type { Notification } from "@shirase/contract/notifications";
import type { Accepted } from "@shirase/contract/notify";
import { bearer, bodyOf, call } from "@shirase/sandbox/stack/http";
import { SignJWT } from "jose";
import { WebSocket } from "ws";
import type { Part } from "../rig/bench.ts";
import { atMost, figure, noted, under } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { progress } from "../rig/progress.ts";
import { median, percentile } from "../rig/samples.ts";
import { seed } from "../rig/seed.ts";
import { CONTENT } from "../rig/send.ts";

const SAMPLES = 200;
/** A page of a send calls each of an app's objects once. */
const [PAGE_SIZE, HUBS] = [2000, 4];
const ENTRY = { ...CONTENT, inbox: true, push: false };

async function openSockets(stack: MeteredStack, count: number): Promise<WebSocket[]> {
  const secret = new TextEncoder().encode(stack.identitySecret);
  const sockets: WebSocket[] = [];
  for (let user = 0; user < count; user++) {
    progress(`opening socket ${user} of ${count}`);
    const claims = new SignJWT({ sub: `user-${user}` }).setProtectedHeader({ alg: "HS256" }).setExpirationTime("1h");
    const headers = { ...bearer(stack.keys.subscribe), "Shirase-User": await claims.sign(secret) };
    const socket = new WebSocket(
      bodyOf(await call<InboxTicket>("POST", `${stack.url}/api/v1/me/inbox/ticket`, headers)).url,
    );
    await once(socket, "open");
    sockets.push(socket);
  }
  return sockets;
}

async function signalTime(socket: WebSocket): Promise<number> {
  await once(socket, "message", { signal: AbortSignal.timeout(600_000) });
  return performance.now();
}

/** Gives the calls that it made to Durable Objects. */
async function broadcast(stack: MeteredStack, users: number): Promise<number> {
  progress(`storing ${figure(users)} entries`);
  const [, { objectCalls }] = await stack.metering(async () => {
    const { id } = await stack.call<Accepted>("POST", "/notify", ENTRY);
    const read = (): Promise<Notification> => stack.call("GET", `/notifications/${id}`);
    while ((await read()).status !== "done") await setTimeout(250);
    const { stored } = (await read()).inbox;
    if (stored !== users) throw new Error(`${stored} of ${users} entries were stored.`);
  });
  return objectCalls;
}

export const liveInbox: Part = async (bench) => {
  const stack = await bench.stack();
  const [users, listeners] = [bench.scaled(100_000), bench.scaled(1000)];
  const insert = "INSERT INTO users (appId, id, createdAt) SELECT ?1, 'user-' || n, 0 FROM serial";
  await seed(stack, "users", users, insert);
  const unheard = await broadcast(stack, users);

  const sockets = await openSockets(stack, listeners);
  const delays: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    progress(`send ${sample} of ${SAMPLES}`);
    const user = (sample * 37) % listeners;
    const signalled = signalTime(sockets[user] as WebSocket);
    await stack.call("POST", "/notify", { ...ENTRY, to: { userIds: [`user-${user}`] } });
    const acceptedAt = performance.now();
    delays.push(Math.max(0, (await signalled) - acceptedAt));
  }
  const [heard] = await Promise.all([broadcast(stack, users), ...sockets.map(signalTime)]);
  for (const socket of sockets) socket.terminate();

  return [
    noted(`From 202 to the socket with ${figure(listeners)} open, median`, median(delays), " ms"),
    under(500, "The same, p95", percentile(delays, 95), " ms"),
    atMost(
      HUBS * Math.ceil(users / PAGE_SIZE),
      `Durable Object calls of a broadcast to ${figure(users)} inboxes`,
      heard,
    ),
    atMost(0, "The same in an app where nobody listens", unheard),
  ];
};

import { ShiraseError } from "@shirase/contract/errors";
import type { InboxTicket } from "@shirase/contract/inbox";
import { SOCKET_PATH } from "@shirase/contract/inbox-socket";
import { LIMITS } from "@shirase/contract/limits";
import { eq, sql } from "drizzle-orm";
import { decodeJwt } from "jose";
import { apps } from "../../apps/schema.ts";
import { commit } from "../../platform/commit.ts";
import type { Core, Services } from "../../platform/core.ts";
import { MINUTE } from "../../platform/time.ts";
import { HUB_URL, hubNumberOf, openHub, tagOf } from "./hubs.ts";
import type { Inbox } from "./inbox.ts";

/** `listenedUntil` is set this far past a socket's end, so that few tickets have to write it. */
const SLACK = 10 * MINUTE;
const SEALED_FOR = "inbox ticket";

type Ticket = [appId: string, tag: string, usableUntil: number, socketEnd: number];

/** `userToken` must have been verified. The socket ends with it at the latest. */
export async function issueTicket(core: Core, { app, userId }: Inbox, userToken: string): Promise<InboxTicket> {
  const now = core.now();
  const end = Math.min(Number(decodeJwt(userToken).exp) * 1000, now + LIMITS.socketLifetime * 1000);
  if ((app.listenedUntil ?? 0) < end) {
    const listenedUntil = sql`max(coalesce(${apps.listenedUntil}, 0), ${Math.ceil(end) + SLACK})`;
    await commit(core, [core.db.update(apps).set({ listenedUntil }).where(eq(apps.id, app.id))]);
  }
  const usableUntil = Math.min(end, now + LIMITS.ticketLifetime * 1000);
  const ticket: Ticket = [app.id, await tagOf(app.id, userId), usableUntil, end];
  const sealed = await core.keyring.seal(SEALED_FOR, JSON.stringify(ticket));
  return { url: `${core.settings.publicUrl.replace(/^http/, "ws")}${SOCKET_PATH}?ticket=${sealed}` };
}

async function readTicket(services: Services, sealed: string): Promise<Ticket> {
  const text = await services.keyring.unseal(SEALED_FOR, sealed).catch(() => undefined);
  const ticket: Ticket | undefined = text && JSON.parse(text);
  if (ticket && ticket[2] > services.now()) return ticket;
  throw new ShiraseError("UNAUTHORIZED", "This ticket is wrong or too old. Get one from POST /api/v1/me/inbox/ticket.");
}

/** Hands the connection to the ticket's hub, and gives the response that upgrades it. Asks nothing of D1. */
export async function openSocket(services: Services, sealed: string): Promise<Response> {
  const [appId, tag, , end] = await readTicket(services, sealed);
  const url = `${HUB_URL}?${new URLSearchParams({ tag, lifetime: String(end - services.now()) })}`;
  const response = await openHub(services, appId, hubNumberOf(tag)).fetch(url, { headers: { Upgrade: "websocket" } });
  if (response.webSocket) return response;
  throw new ShiraseError("RATE_LIMITED", "This app has too many sockets open. Poll the inbox, and try again later.", {
    retryAfter: 60,
  });
}

import { DurableObject } from "cloudflare:workers";
import { CHANGED, CLOSE_CODES, PING, PONG } from "@shirase/contract/inbox-socket";
import { LIMITS } from "@shirase/contract/limits";
import { HUBS_PER_APP, type Signal } from "./hubs.ts";

/**
 * Each signal makes a page read D1, whose one thread all of its teams share. So past a burst, a hub tells this many
 * sockets a second. Higher, and a broadcast to a crowd holds up other apps; lower, and its last bells are late.
 */
const SIGNALS_PER_SECOND = 100;
const BURST = 500;
const PACE_STEP = 250;
/** A sweep looks at every socket, so a fuller hub rests longer between two: this many milliseconds for each. */
const REST_PER_SOCKET = 5;

const endOf = (socket: WebSocket): number => socket.deserializeAttachment();
const isOpen = (socket: WebSocket): boolean => socket.readyState === WebSocket.OPEN;

/** Holds a share of one app's sockets, each tagged with a hash of its user. It stores nothing but its alarm. */
export class InboxHub extends DurableObject<unknown> {
  #waiting = new Set<WebSocket>();
  #allowance = BURST;
  #countedAt = Date.now();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(state: DurableObjectState, env: unknown) {
    super(state, env);
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, PONG));
  }

  override async fetch(request: Request): Promise<Response> {
    if (request.method === "GET") {
      const query = new URL(request.url).searchParams;
      return this.#accept(String(query.get("tag")), Date.now() + Number(query.get("lifetime")));
    }
    const { type, tags } = await request.json<Signal>();
    for (const socket of tags ? tags.flatMap((tag) => this.#sockets(tag)) : this.#sockets()) {
      if (type === "ended") socket.close(CLOSE_CODES.ended);
      else this.#waiting.add(socket);
    }
    this.#tellWaiting();
    return new Response(null, { status: 204 });
  }

  override async alarm(): Promise<void> {
    const now = Date.now();
    for (const socket of this.#sockets()) if (endOf(socket) <= now) socket.close(CLOSE_CODES.expired);
    const ends = this.#sockets().map(endOf);
    if (ends.length > 0) await this.#sweepBy(Math.max(Math.min(...ends), now + ends.length * REST_PER_SOCKET));
  }

  /** Whatever is not a ping wakes the object, at the operator's cost. */
  override webSocketMessage(socket: WebSocket): void {
    socket.close(1003, `Send nothing but "${PING}".`);
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  #sockets(tag?: string): WebSocket[] {
    return this.ctx.getWebSockets(tag).filter(isOpen);
  }

  async #accept(tag: string, end: number): Promise<Response> {
    // The newest wins, since a device that has lost its connection leaves a socket behind that still looks open.
    const own = this.#sockets(tag).sort((a, b) => endOf(b) - endOf(a));
    for (const socket of own.slice(LIMITS.socketsPerUser - 1)) socket.close(CLOSE_CODES.displaced);
    if (this.ctx.getWebSockets().length >= LIMITS.socketsPerApp / HUBS_PER_APP)
      return new Response(null, { status: 429 });

    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server, [tag]);
    server.serializeAttachment(end);
    await this.#sweepBy(end);
    return new Response(null, { status: 101, webSocket: client });
  }

  async #sweepBy(time: number): Promise<void> {
    if (time < ((await this.ctx.storage.getAlarm()) ?? Infinity)) await this.ctx.storage.setAlarm(time);
  }

  #tellWaiting(): void {
    const now = Date.now();
    this.#allowance = Math.min(BURST, this.#allowance + ((now - this.#countedAt) * SIGNALS_PER_SECOND) / 1000);
    this.#countedAt = now;
    for (const socket of this.#waiting) {
      if (this.#allowance < 1) break;
      this.#allowance--;
      this.#waiting.delete(socket);
      if (!isOpen(socket)) continue;
      if (endOf(socket) <= now) socket.close(CLOSE_CODES.expired);
      else socket.send(CHANGED);
    }
    if (this.#waiting.size === 0) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#tellWaiting();
    }, PACE_STEP);
  }
}

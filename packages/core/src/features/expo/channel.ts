import { eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { apps } from "../../apps/schema.ts";
import type { Channel, Push } from "../../delivery/send/channel.ts";
import { applyVerdict, type PushResult } from "../../delivery/send/push-results.ts";
import type { Delivery } from "../../delivery/store/deliveries.ts";
import { hasRow } from "../../platform/audit.ts";
import { commit } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { DAY } from "../../platform/time.ts";
import { bookRate, MAX_WAIT } from "./pace.ts";
import { type CallExpo, errorOf, expoClient, type Reply, Result, toExpoMessage } from "./protocol.ts";

const Tickets = z.array(Result);
const Receipts = z.record(z.string(), Result);
const TokensByProject = z.record(z.string(), z.array(z.string()));
/** Expo keeps a receipt this long. */
const RECEIPT_LIFETIME = DAY;
const MIN_RECEIPT_WAIT = 1000;
const PAUSE_FOR_D1 = 5000;

export async function setExpoAccessToken(core: Core, app: App, accessToken: string | null): Promise<void> {
  const sealedExpoAccessToken = accessToken === null ? null : await core.keyring.seal(app.id, accessToken);
  const hadOne = hasRow(apps, eq(apps.id, app.id), isNotNull(apps.sealedExpoAccessToken));
  await commit(core, [
    ...(accessToken === null
      ? audit(core, app.id, "expo_token.deleted", { when: hadOne })
      : audit(core, app.id, "expo_token.set")),
    core.db.update(apps).set({ sealedExpoAccessToken }).where(eq(apps.id, app.id)),
  ]);
}

async function clientFor(core: Core, { id, sealedExpoAccessToken }: App): Promise<CallExpo> {
  return expoClient(core, sealedExpoAccessToken && (await core.keyring.unseal(id, sealedExpoAccessToken)));
}

/** Expo refuses a whole request that mixes projects. Gives the parts to send instead: as Expo lists them, or else halves. */
function byProject(pushes: Push[], { errors }: Reply): Push[][] | undefined {
  const mixed = errors?.find(({ code }) => code === "PUSH_TOO_MANY_EXPERIENCE_IDS");
  if (!mixed || pushes.length < 2) return undefined;
  const projects = Object.values(TokensByProject.safeParse(mixed.details).data ?? {});
  const parts = [
    ...Map.groupBy(pushes, ({ device }) => projects.findIndex((tokens) => tokens.includes(device.endpoint))).values(),
  ];
  return parts.length > 1 ? parts : [pushes.slice(0, pushes.length / 2), pushes.slice(pushes.length / 2)];
}

function readTicket(core: Core, ticket: z.output<typeof Result> | undefined): PushResult {
  if (!ticket)
    return { verdict: "retry", code: "service_error", httpStatus: 200, detail: "The answer held no ticket for it" };
  if (ticket.status === "error") return errorOf(ticket);
  const now = core.now();
  // The time goes with the id, since it tells when to stop asking for the receipt.
  const followUp =
    ticket.id === undefined
      ? undefined
      : { id: `${now} ${ticket.id}`, confirmAt: now + core.settings.expoReceiptDelayMs };
  return { verdict: "sent", code: "accepted", httpStatus: 200, ticket: followUp };
}

async function send(core: Core, call: CallExpo, pushes: Push[], deadline: number): Promise<PushResult[]> {
  const timeLeft = deadline - core.now();
  if (timeLeft <= 0) return pushes.map(() => ({ verdict: "retry", code: "timeout" }));
  const reply = await call("send", await Promise.all(pushes.map(toExpoMessage)), timeLeft);

  const parts = byProject(pushes, reply);
  if (!parts) {
    const tickets = Tickets.safeParse([reply.data].flat()).data ?? [];
    return pushes.map((_, index) => reply.failure ?? readTicket(core, tickets[index]));
  }
  const results = new Map<Push, PushResult | undefined>();
  for (const part of parts) {
    for (const [index, result] of (await send(core, call, part, deadline)).entries())
      results.set(part[index] as Push, result);
  }
  return pushes.map((push) => results.get(push) as PushResult);
}

function ticketOf({ ticket }: Delivery): { sentAt: number; id: string } {
  const [sentAt, id = ""] = String(ticket).split(" ");
  return { sentAt: Number(sentAt), id };
}

export const expo: Channel = {
  pushesPerRequest: 100,
  origin: (core) => core.settings.expoUrl,

  async open(core, { app, notification, sliceEnd }) {
    const call = await clientFor(core, app);
    return async (pushes) => async () => {
      const { at, granted } = await bookRate(core, app.id, pushes.length).catch((error: unknown) => {
        // Nothing has been tried, so it must not spend a retry.
        core.log("warn", "pace.failed", { notificationId: notification.id, error: describeError(error) });
        return { at: core.now() + PAUSE_FOR_D1, granted: false };
      });
      // D1 may have taken so long that the request would outlast the lease, and another sender has the batch.
      const inTime = Math.max(at, core.now()) <= sliceEnd + MAX_WAIT;
      if (!granted || !inTime)
        return pushes.map(() => ({ verdict: "postponed", code: "paced", retryAfterMs: at - core.now() }));
      if (at > core.now()) await core.sleep(at - core.now());
      return send(core, call, pushes, core.now() + core.settings.sendTimeoutMs);
    };
  },

  async confirm(core, { app }, deliveries) {
    const call = await clientFor(core, app);
    const reply = await call(
      "getReceipts",
      { ids: deliveries.map((delivery) => ticketOf(delivery).id) },
      core.settings.sendTimeoutMs,
    );
    const receipts = Receipts.safeParse(reply.data).data ?? {};
    const [now, chance] = [core.now(), core.random()];
    for (const delivery of deliveries) {
      const { sentAt, id } = ticketOf(delivery);
      const receipt = receipts[id];
      // Each wait is as long as all those before it.
      const askAgainAt = now + Math.max(MIN_RECEIPT_WAIT, now - sentAt);
      if (!receipt && askAgainAt < sentAt + RECEIPT_LIFETIME) delivery.notBefore = askAgainAt;
      else delivery.ticket = null;
      if (receipt?.status === "error")
        applyVerdict(core, Object.assign(delivery, { outcome: "pending" }), errorOf(receipt), chance);
    }
  },
};

import type { WebhookMessage } from "@shirase/contract/webhooks";
import { and, between, eq, lte, sql } from "drizzle-orm";
import { Webhook as Signer } from "standardwebhooks";
import { type MessageRow, type WebhookRow, webhookMessages, webhooks } from "../../apps/events-schema.ts";
import { appIsUnfenced, commitForApps } from "../../apps/team-state.ts";
import { commit, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { CONNECTIONS, post } from "../../platform/post.ts";
import { among } from "../../platform/sql.ts";
import { DAY, HOUR, iso, MINUTE } from "../../platform/time.ts";
import { CLOCK_SKEW, due, waking } from "../../platform/wakes.ts";
import { targetProblem } from "./target.ts";

type Attempt = WebhookMessage["attempts"][number];

/** About 32 hours in all. */
const RETRY_DELAYS = [5000, 30_000, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR];
const DISABLE_AFTER = 3 * DAY;
const TIMEOUT = 15_000;
/** No request starts after this, so one invocation ends in well under a minute whatever the receivers do. */
const SLICE = 10_000;
const LEASE = SLICE + TIMEOUT + 5000;
/** How long a receiver's other messages are put off after it has let one time out. */
const HANG_PAUSE = 30_000;
const ATTEMPTS_KEPT = 20;

async function attempt(core: Core, webhook: WebhookRow, { id, type, createdAt, data }: MessageRow): Promise<Attempt> {
  const now = core.now();
  const at = iso(now);
  const problem = targetProblem(core.settings, webhook.url);
  if (problem) return { at, httpStatus: null, error: `The URL ${problem}` };

  const body = JSON.stringify({ type, timestamp: iso(createdAt), data });
  const signer = new Signer(await core.keyring.unseal(webhook.appId, webhook.sealedSecret));
  const headers = {
    "Content-Type": "application/json",
    "User-Agent": "Shirase",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": signer.sign(id, new Date(now), body),
  };
  const reply = await post(core, webhook.url, { headers, body }, TIMEOUT, async (response) => {
    await response.body?.cancel();
    return response;
  });
  if (!("result" in reply)) return { at, httpStatus: null, error: reply.detail ?? reply.code };
  return { at, httpStatus: reply.result.status, error: reply.result.ok ? null : `HTTP ${reply.result.status}` };
}

/** Ends the message's lease with these changes, unless the lease has passed to another. */
function release(
  core: Core,
  { id, leaseUntil }: MessageRow,
  dueAt: number | null,
  changes: Partial<MessageRow> = {},
): Statement {
  return core.db
    .update(webhookMessages)
    .set({ ...changes, ...due(core, dueAt), leaseUntil: 0 })
    .where(and(eq(webhookMessages.id, id), eq(webhookMessages.leaseUntil, leaseUntil)))
    .returning(waking(webhookMessages, "webhook"));
}

function recordAttempt(core: Core, webhook: WebhookRow, message: MessageRow, made: Attempt): Statement[] {
  const now = core.now();
  const attempts = [...message.attempts, made].slice(-ATTEMPTS_KEPT);
  const failingSince = made.error === null ? null : (webhook.failingSince ?? now);
  if (made.httpStatus === 410) webhook.disabledReason = "The receiver answered 410 Gone.";
  else if (failingSince !== null && now - failingSince >= DISABLE_AFTER)
    webhook.disabledReason = "It failed for three days.";

  const delay = made.error === null || webhook.disabledReason ? undefined : RETRY_DELAYS[message.failures];
  const status = made.error === null ? "delivered" : delay === undefined ? "failed" : "pending";
  const writes = [
    release(core, message, delay === undefined ? null : now + Math.round(delay * (1 + core.random() / 10)), {
      status,
      attempts,
      failures: message.failures + 1,
    }),
  ];
  if (failingSince !== webhook.failingSince || webhook.disabledReason) {
    webhook.failingSince = failingSince;
    writes.push(
      core.db
        .update(webhooks)
        .set({ failingSince, disabledReason: webhook.disabledReason ?? undefined })
        .where(eq(webhooks.id, webhook.id)),
    );
  }
  return writes;
}

/** Each webhook's first message, then each one's second, and so on, so that no receiver takes all the connections first. */
function inTurns(messages: MessageRow[]): MessageRow[] {
  return [...Map.groupBy(messages, ({ webhookId }) => webhookId).values()]
    .flatMap((own) => own.map((message, turn) => ({ message, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ message }) => message);
}

/** Claims the due ones among these messages, sends them and records the attempts in one write. */
export async function deliverWebhooks(core: Core, ids: string[]): Promise<void> {
  const start = core.now();
  const named = among(webhookMessages.id, ids);
  const claim = core.db
    .update(webhookMessages)
    .set({ leaseUntil: start + LEASE })
    .where(
      and(
        named,
        lte(webhookMessages.dueAt, start),
        lte(webhookMessages.leaseUntil, start),
        appIsUnfenced(webhookMessages.appId),
      ),
    )
    .returning();
  const ofMessages = core.db
    .select()
    .from(webhooks)
    .where(sql`${webhooks.id} IN (SELECT ${webhookMessages.webhookId} FROM ${webhookMessages} WHERE ${named})`);
  const early = core.db
    .select(waking(webhookMessages, "webhook"))
    .from(webhookMessages)
    .where(and(named, between(webhookMessages.dueAt, start + 1, start + CLOCK_SKEW)));
  const { rows } = await commit(core, [claim, ofMessages, early]);
  const [claimed, hooks] = [rows(claim), rows(ofMessages)];

  const waiting = inTurns(claimed);
  const hanging = new Set<string>();
  const writes: [appId: string, Statement[]][] = [];
  async function deliver(message: MessageRow): Promise<Statement[]> {
    const webhook = hooks.find(({ id }) => id === message.webhookId);
    if (!webhook || webhook.disabledReason) return [release(core, message, null, { status: "failed" })];
    if (hanging.has(webhook.id)) return [release(core, message, core.now() + HANG_PAUSE)];
    if (core.now() > start + SLICE) return [release(core, message, core.now())];
    const made = await attempt(core, webhook, message);
    if (made.error === "timeout") hanging.add(webhook.id);
    return recordAttempt(core, webhook, message, made);
  }
  const connections = await Promise.allSettled(
    Array.from({ length: CONNECTIONS }, async () => {
      for (let message = waiting.shift(); message; message = waiting.shift())
        writes.push([message.appId, await deliver(message)]);
    }),
  );
  await commitForApps(core, writes);
  for (const connection of connections) if (connection.status === "rejected") throw connection.reason;
}

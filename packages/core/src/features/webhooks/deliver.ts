import type { WebhookMessage } from "@shirase/contract/webhooks";
import { and, between, eq, isNotNull, isNull, lte, sql } from "drizzle-orm";
import { Webhook as Signer } from "standardwebhooks";
import { type MessageRow, type WebhookRow, webhookMessages, webhooks } from "../../apps/events-schema.ts";
import { commitPastFence } from "../../apps/team-state.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { CONNECTIONS, post } from "../../platform/post.ts";
import { targetProblem } from "../../platform/target.ts";
import { DAY, HOUR, iso, MINUTE } from "../../platform/time.ts";
import { CLOCK_SKEW, due, LOOK_AHEAD, waking } from "../../platform/wakes.ts";

type Attempt = WebhookMessage["attempts"][number];

/** About 32 hours in all. */
const RETRY_DELAYS = [5000, 30_000, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR];
const DISABLE_AFTER = 3 * DAY;
const TIMEOUT = 15_000;
/** No request starts after this, so the last one ends within the time that a detached invocation has. */
const SLICE = 10_000;
const LEASE = SLICE + TIMEOUT + 5000;
/** How long a webhook rests after a turn in which every request timed out. */
const HANG_PAUSE = 30_000;
/** A turn that takes longer lets the consumer go on to other webhooks. */
const PATIENCE = 250;
/** A webhook that is failing gets one for each connection, since the others would be read only to wait. */
const MESSAGES_PER_TURN = 100;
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

/** Also notes on `webhook` what the attempt says of it. */
function recordAttempt(core: Core, webhook: WebhookRow, message: MessageRow, made: Attempt): Statement {
  const now = core.now();
  const failingSince = made.error === null ? null : (webhook.failingSince ?? now);
  webhook.failingSince = failingSince;
  if (made.httpStatus === 410) webhook.disabledReason = "The receiver answered 410 Gone.";
  else if (failingSince !== null && now - failingSince >= DISABLE_AFTER)
    webhook.disabledReason = "It failed for three days.";

  const delay = made.error === null || webhook.disabledReason ? undefined : RETRY_DELAYS[message.failures];
  return changeMessage(core, message, {
    ...due(core, delay === undefined ? null : now + Math.round(delay * (1 + core.random() / 10))),
    status: made.error === null ? "delivered" : delay === undefined ? "failed" : "pending",
    attempts: [...message.attempts, made].slice(-ATTEMPTS_KEPT),
    failures: message.failures + 1,
  });
}

function changeMessage(core: Core, { id }: MessageRow, changes: Partial<MessageRow>): Statement {
  return core.db.update(webhookMessages).set(changes).where(eq(webhookMessages.id, id));
}

/** Takes the webhook's lease if it is due, and gives its longest-waiting messages. */
async function claim(core: Core, id: string): Promise<[WebhookRow | undefined, MessageRow[]]> {
  const now = core.now();
  const named = eq(webhooks.id, id);
  const free = and(named, lte(webhooks.dueAt, now), lte(webhooks.leaseUntil, now));
  const failing = and(isNotNull(webhooks.failingSince), isNull(webhooks.disabledReason));
  const count = sql`coalesce((SELECT iif(${failing}, ${CONNECTIONS}, ${MESSAGES_PER_TURN}) FROM ${webhooks} WHERE ${free}), 0)`;
  const messages = core.db
    .select()
    .from(webhookMessages)
    .where(sql`rowid IN (SELECT rowid FROM ${webhookMessages} WHERE ${webhookMessages.webhookId} = ${id}
      AND ${webhookMessages.dueAt} <= ${now} ORDER BY ${webhookMessages.dueAt} LIMIT CAST(${count} AS INTEGER))`);
  const lease = core.db
    .update(webhooks)
    .set({ leaseUntil: now + LEASE })
    .where(free)
    .returning();
  const early = core.db
    .select(waking(webhooks, "webhook"))
    .from(webhooks)
    .where(and(named, between(webhooks.dueAt, now + 1, now + CLOCK_SKEW)));
  const { rows } = await commit(core, [messages, lease, early]);
  return [rows(lease)[0], rows(messages)];
}

/** Ends the lease. The next time is worked out in SQL, since messages that came meanwhile have sent no wake-up call. */
function release(
  core: Core,
  before: WebhookRow,
  { failingSince, disabledReason }: WebhookRow,
  rests: boolean,
): Statement {
  const now = core.now();
  const next = sql`(SELECT max(min(${webhookMessages.dueAt}), ${now}) FROM ${webhookMessages}
    WHERE ${webhookMessages.webhookId} = ${before.id} AND ${webhookMessages.dueAt} IS NOT NULL)`;
  const sweepAt = sql`(SELECT iif(at > ${now + LOOK_AHEAD}, at - ${LOOK_AHEAD}, at + ${core.settings.stallAfterMs})
    FROM (SELECT ${next} AS at))`;
  const timing = rests
    ? { ...due(core, now + HANG_PAUSE), leaseUntil: now + HANG_PAUSE }
    : { dueAt: next, sweepAt, sweeps: 0, leaseUntil: 0 };
  return core.db
    .update(webhooks)
    .set({
      ...timing,
      // What the turn did not change stays as its owner may have set it meanwhile.
      ...(failingSince !== before.failingSince && { failingSince }),
      ...(disabledReason !== before.disabledReason && { disabledReason }),
    })
    .where(eq(webhooks.id, before.id))
    .returning(waking(webhooks, "webhook"));
}

/** One turn of a webhook: sends some of its due messages, and records the attempts in one write. */
export async function deliverWebhook(core: Core, id: string): Promise<void> {
  const sliceEnd = core.now() + SLICE;
  const [claimed, waiting] = await claim(core, id);
  if (!claimed) return;
  const webhook = { ...claimed };
  const attempts: Attempt[] = [];
  const writes: Statement[] = [];
  const timedOut = ({ error }: Attempt): boolean => error === "timeout";
  async function deliver(message: MessageRow): Promise<void> {
    if (webhook.disabledReason) {
      writes.push(changeMessage(core, message, { ...due(core, null), status: "failed" }));
    } else if (core.now() <= sliceEnd && !attempts.some(timedOut)) {
      const made = await attempt(core, webhook, message);
      attempts.push(made);
      writes.push(recordAttempt(core, webhook, message, made));
    }
  }
  const impatience = setTimeout(core.detach, webhook.failingSince === null ? PATIENCE : 0);
  const connections = await Promise.allSettled(
    Array.from({ length: CONNECTIONS }, async () => {
      for (let message = waiting.shift(); message; message = waiting.shift()) await deliver(message);
    }),
  );
  clearTimeout(impatience);

  // A fault of ours would come again at once, so the webhook rests then too.
  const fault = connections.find((connection) => connection.status === "rejected");
  const rests = fault !== undefined || (attempts.length > 0 && attempts.every(timedOut));
  const held = and(eq(webhooks.id, id), eq(webhooks.leaseUntil, claimed.leaseUntil));
  await commitPastFence(core, [
    ensure("leaseHeld", sql`EXISTS (SELECT 1 FROM ${webhooks} WHERE ${held})`),
    ...writes,
    release(core, claimed, webhook, rests),
  ]);
  if (fault) throw fault.reason;
}

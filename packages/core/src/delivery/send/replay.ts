import { notFound, ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { ReplayAll, Replayed, ReplayedAll } from "@shirase/contract/notifications";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import { WROTE } from "../../platform/audit.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { type Delivery, mark } from "../store/deliveries.ts";
import { deadLetters, notifications } from "../store/schema.ts";
import { type Claim, claimBatch } from "./claim.ts";
import { recheck } from "./recheck.ts";
import { record } from "./record.ts";

type DeadLetterRow = typeof deadLetters.$inferSelect;

const BUSY_PAUSE = 250;
const BUSY_TRIES = 20;

/** A claim reads only the recipients of open deliveries, which these were not. */
async function addRecipients(core: Core, claim: Claim, deliveries: Delivery[]): Promise<void> {
  const ids = deliveries.map(({ subscriptionId }) => subscriptionId);
  const rows = await core.db
    .select({ device: subscriptions, user: users })
    .from(subscriptions)
    .leftJoin(users, and(eq(users.appId, subscriptions.appId), eq(users.id, subscriptions.userId)))
    .where(among(subscriptions.id, ids));
  for (const { device, user } of rows) {
    claim.devices.set(device.id, device);
    if (user) claim.users.set(user.id, user);
  }
}

/** Gives how many deliveries are pending again. Null if a sender holds the batch, or another replay came first. */
async function tryReplay(
  core: Core,
  { id, appId, notificationId, batchId, slots }: DeadLetterRow,
): Promise<number | null> {
  const waiting = and(eq(deadLetters.id, id), isNull(deadLetters.replayedAt));
  const claim = await claimBatch(core, batchId, sql`EXISTS (SELECT 1 FROM ${deadLetters} WHERE ${waiting})`);
  if (!claim) return null;

  const now = core.now();
  const deliveries = slots.map((slot) => claim.deliveries[slot] as Delivery);
  for (const delivery of deliveries) {
    mark(delivery, "pending", "queued");
    Object.assign(delivery, { failures: 0, notBefore: now });
  }
  await addRecipients(core, claim, deliveries);
  // The sender's own check, so that the count is of what a sender would send.
  await recheck(core, claim);
  const recorded = await record(
    core,
    [claim],
    [
      core.db.update(deadLetters).set({ replayedAt: now }).where(waiting),
      ...audit(core, appId, "dead_letter.replayed", { target: notificationId, when: WROTE, once: true }),
    ],
  );
  return recorded ? deliveries.filter(({ outcome }) => outcome === "pending").length : null;
}

/** Makes just the dead letter's deliveries pending again, at no charge. A second replay of it queues nothing. */
export async function replay(core: Core, app: App, id: string): Promise<Replayed> {
  for (let tries = 0; tries < BUSY_TRIES; tries++) {
    const [deadLetter] = await core.db
      .select()
      .from(deadLetters)
      .where(and(eq(deadLetters.id, id), eq(deadLetters.appId, app.id)));
    if (!deadLetter) throw notFound("dead letter");
    const queued = deadLetter.replayedAt === null ? await tryReplay(core, deadLetter) : 0;
    if (queued !== null) return { id, notificationId: deadLetter.notificationId, queued };
    await core.sleep(BUSY_PAUSE);
  }
  const message = "Other deliveries of this dead letter's batch are being sent. Try again shortly.";
  throw new ShiraseError("RATE_LIMITED", message, { retryAfter: 10 });
}

/** Replays the oldest few. One whose batch is being sent is left for the next request. */
export async function replayAll(core: Core, app: App, { notificationId }: ReplayAll): Promise<ReplayedAll> {
  if (notificationId !== undefined) {
    const named = and(eq(notifications.id, notificationId), eq(notifications.appId, app.id));
    if ((await core.db.$count(notifications, named)) === 0) throw notFound("notification");
  }
  const chosen = notificationId ? eq(deadLetters.notificationId, notificationId) : eq(deadLetters.appId, app.id);
  const rows = await core.db
    .select()
    .from(deadLetters)
    .where(and(chosen, isNull(deadLetters.replayedAt)))
    .orderBy(deadLetters.id)
    .limit(LIMITS.replays + 1);

  const counts: number[] = [];
  for (const deadLetter of rows.slice(0, LIMITS.replays)) {
    const queued = await tryReplay(core, deadLetter);
    if (queued !== null) counts.push(queued);
  }
  const queued = counts.reduce((sum, count) => sum + count, 0);
  return { replayed: counts.length, queued, more: counts.length < rows.length };
}

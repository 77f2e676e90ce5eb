import { and, eq, isNull, sql } from "drizzle-orm";
import { ofTeam } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { subscriptions } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { CONNECTIONS } from "../../platform/post.ts";
import { teamStates } from "../../platform/schema.ts";
import { among } from "../../platform/sql.ts";
import { defer } from "../store/policy.ts";
import { batches, notifications } from "../store/schema.ts";
import type { Transmit } from "./channel.ts";
import { type Claim, holdsLease } from "./claim.ts";
import { composePush } from "./compose.ts";
import { canStart, type Lane, noteRequest, noteResult } from "./lane.ts";
import { applyResult, type PushResult } from "./push-results.ts";
import type { Sendable } from "./recheck.ts";

/** Encrypting in runs keeps the processor's caches warm. Higher, and a hold or a cancel throws more of it away. */
const PUSHES_AHEAD = 50;
/** How long a cancel, a suspension or an unsubscribe can go unnoticed. Each look is one read. */
const LOOK_UP_EVERY = 1000;
const MAX_HOLD_SPREAD = 15_000;

/** False once the notification, its team or one of the waiting devices has stopped. The next claim sorts out the rest. */
async function stillWanted(core: Core, { batch }: Claim, lanes: Lane[]): Promise<boolean> {
  const waiting = [...new Set(lanes.flatMap((lane) => lane.waiting.flat().map(({ device }) => device.id)))];
  const active = and(among(subscriptions.id, waiting), isNull(sql`+${subscriptions.inactiveReason}`));
  const wanted = core.db
    .select({ id: batches.id })
    .from(batches)
    .innerJoin(notifications, eq(notifications.id, batches.notificationId))
    .innerJoin(apps, eq(apps.id, batches.appId))
    .innerJoin(teamStates, ofTeam)
    .where(
      and(
        holdsLease(batch),
        isNull(notifications.canceledAt),
        isNull(apps.deletedAt),
        isNull(teamStates.suspendedAt),
        eq(teamStates.fenced, false),
        eq(core.db.$count(subscriptions, active), waiting.length),
      ),
    );
  // If D1 cannot tell, stop: what has been sent must still be recorded.
  return wanted.then(
    (rows) => rows.length > 0,
    () => false,
  );
}

/** One push that cannot be built or sent must not lose the record of the others. */
function resultsOfFault(core: Core, claim: Claim, group: Sendable[], error: unknown): PushResult[] {
  core.log("error", "push.threw", { notificationId: claim.notification.id, error: describeError(error) });
  return group.map(() => ({ verdict: "retry", code: "internal_error" }));
}

async function prepare(core: Core, claim: Claim, lane: Lane, group: Sendable[]): Promise<Transmit> {
  try {
    return await lane.prepare(await Promise.all(group.map((sendable) => composePush(core, claim, sendable))));
  } catch (error) {
    return async () => resultsOfFault(core, claim, group, error);
  }
}

function prepareAhead(core: Core, claim: Claim, lane: Lane): void {
  let pushes = 0;
  for (const group of lane.waiting) {
    if (pushes >= PUSHES_AHEAD || lane.prepared.has(group)) return;
    lane.prepared.set(group, prepare(core, claim, lane, group));
    pushes += group.length;
  }
}

async function request(core: Core, claim: Claim, lane: Lane, chance: number): Promise<void> {
  const now = core.now();
  prepareAhead(core, claim, lane);
  const next = lane.waiting.shift() ?? [];
  const prepared = lane.prepared.get(next);
  lane.prepared.delete(next);
  // What has expired while it waited for a connection is left for the next claim to mark.
  const group = next.filter(({ delivery }) => delivery.expiresAt > now);
  if (group.length === 0) return;
  const number = ++lane.started;
  lane.inFlight++;
  const transmit = await ((group.length === next.length && prepared) || prepare(core, claim, lane, group));
  const results = await transmit().catch((error: unknown) => resultsOfFault(core, claim, group, error));
  lane.inFlight--;
  for (const [index, { delivery }] of group.entries()) {
    applyResult(core, delivery, results[index] as PushResult, chance);
    noteResult(core, lane, delivery.subscriptionId, results[index] as PushResult);
  }
  noteRequest(core, lane, number, results[0]?.code === "timeout");
}

/** Held batches come back spread out, so that the first can renew the hold before the others run into the same refusal. */
function deferHeld({ state, waiting }: Lane, now: number, chance: number): void {
  if (state.holdUntil <= now) return;
  const notBefore = state.holdUntil + Math.round(chance * Math.min(MAX_HOLD_SPREAD, (state.holdUntil - now) / 4));
  for (const { delivery } of waiting.flat()) defer(delivery, notBefore, state.holdReason ?? "throttled");
}

/** Sends until the lanes are empty or held, or the claim's time is up. What is left stays pending. */
export async function runPool(core: Core, claim: Claim, lanes: Lane[]): Promise<void> {
  const inFlight = new Set<Promise<void>>();
  // One draw for the whole claim, so that deliveries that fail together are retried by one wake-up call.
  const chance = core.random();
  let [lookedAt, wanted] = [core.now(), true];
  for (;;) {
    const now = core.now();
    const ready =
      wanted && now < claim.sliceEnd && inFlight.size < CONNECTIONS ? lanes.filter((lane) => canStart(lane, now)) : [];
    if (ready.length === 0) {
      if (inFlight.size === 0) break;
      await Promise.race(inFlight);
    } else if (now - lookedAt >= LOOK_UP_EVERY) {
      wanted = await stillWanted(core, claim, lanes);
      lookedAt = core.now();
    } else {
      // The least busy service goes next, so that one that hangs takes no more than its share of the connections.
      const lane = ready.reduce((least, other) => (other.inFlight < least.inFlight ? other : least));
      const running: Promise<void> = request(core, claim, lane, chance).finally(() => inFlight.delete(running));
      inFlight.add(running);
    }
  }
  for (const lane of lanes) deferHeld(lane, core.now(), chance);
}

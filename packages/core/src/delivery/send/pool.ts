import { and, eq, isNull, sql } from "drizzle-orm";
import { ofTeam } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { subscriptions } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import { DETACHED_LIFETIME } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { CONNECTIONS } from "../../platform/post.ts";
import { teamStates } from "../../platform/schema.ts";
import { among } from "../../platform/sql.ts";
import { defer } from "../store/policy.ts";
import { batches, notifications } from "../store/schema.ts";
import type { Transmit } from "./channel.ts";
import { type Claim, holdsLease } from "./claim.ts";
import { composePush } from "./compose.ts";
import { canStart, type Lane, MAX_HOLD_SPREAD, noteRequest, noteResult } from "./lane.ts";
import { applyResult, type PushResult } from "./push-results.ts";
import type { Sendable } from "./recheck.ts";

/** Encrypting in runs keeps the processor's caches warm. Higher, and a hold or a cancel throws more of it away. */
const PUSHES_AHEAD = 50;
/** How long a cancel, a suspension or an unsubscribe can go unnoticed. Each look is one read. */
const LOOK_UP_EVERY = 1000;
/** With no response for this long, the requests that are out count as hanging. Higher, and others wait longer behind them. */
const PATIENCE = 300;
const TIME_TO_RECORD = 10_000;

/** False once a notification, its team or one of the waiting devices has stopped. The next claim sorts out the rest. */
async function stillWanted(core: Core, claims: Claim[], lanes: Lane[]): Promise<boolean> {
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
        holdsLease(claims),
        isNull(notifications.canceledAt),
        isNull(apps.deletedAt),
        isNull(teamStates.suspendedAt),
        eq(teamStates.fenced, false),
        eq(core.db.$count(subscriptions, active), waiting.length),
      ),
    );
  // If D1 cannot tell, stop: what has been sent must still be recorded.
  return wanted.then(
    (rows) => rows.length === claims.length,
    () => false,
  );
}

/** One push that cannot be built or sent must not lose the record of the others. */
function resultsOfFault(core: Core, group: Sendable[], error: unknown): PushResult[] {
  core.log("error", "push.threw", { notificationId: group[0]?.claim.notification.id, error: describeError(error) });
  return group.map(() => ({ verdict: "retry", code: "internal_error" }));
}

async function prepare(core: Core, lane: Lane, group: Sendable[]): Promise<Transmit> {
  try {
    return await lane.prepare(await Promise.all(group.map((sendable) => composePush(core, sendable))));
  } catch (error) {
    return async () => resultsOfFault(core, group, error);
  }
}

function prepareAhead(core: Core, lane: Lane): void {
  let pushes = 0;
  for (const group of lane.waiting) {
    if (pushes >= PUSHES_AHEAD || lane.prepared.has(group)) return;
    lane.prepared.set(group, prepare(core, lane, group));
    pushes += group.length;
  }
}

async function request(core: Core, lane: Lane, chance: number): Promise<void> {
  const now = core.now();
  prepareAhead(core, lane);
  const next = lane.waiting.shift() ?? [];
  const prepared = lane.prepared.get(next);
  lane.prepared.delete(next);
  // What has expired while it waited for a connection is left for the next claim to mark.
  const group = next.filter(({ delivery }) => delivery.expiresAt > now);
  if (group.length === 0) return;
  for (const { claim } of group) claim.pushed = true;
  const number = ++lane.started;
  lane.inFlight++;
  const transmit = await ((group.length === next.length && prepared) || prepare(core, lane, group));
  const results = await transmit().catch((error: unknown) => resultsOfFault(core, group, error));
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

/** Ticks `PATIENCE` after it is first asked. It makes one timer for that, not one for each request. */
function metronome(): { next(): Promise<"tick">; stop(): void } {
  let [timer, coming]: [ReturnType<typeof setTimeout> | null, Promise<"tick"> | undefined] = [null, undefined];
  const start = (resolve: (tick: "tick") => void): void => {
    timer = setTimeout(() => {
      coming = undefined;
      resolve("tick");
    }, PATIENCE);
  };
  return {
    next() {
      coming ??= new Promise(start);
      return coming;
    },
    stop: () => void (timer !== null && clearTimeout(timer)),
  };
}

/** Takes the claims that have no request out from the lanes, and gives them. */
function withdrawIdle(claims: Claim[], lanes: Lane[], inFlight: Sendable[][]): Claim[] {
  const busy = new Set(inFlight.flat().map(({ claim }) => claim));
  for (const lane of lanes) {
    // One request can carry several claims' pushes, and is then made anew from those that stay.
    lane.waiting = lane.waiting
      .map((group) =>
        group.every(({ claim }) => busy.has(claim)) ? group : group.filter(({ claim }) => busy.has(claim)),
      )
      .filter((group) => group.length > 0);
  }
  return claims.filter((claim) => !busy.has(claim));
}

/**
 * Sends until the lanes are empty or held, or the claims' time is up, and then calls `finish`. What is left stays pending.
 * When requests hang, the claims that have none out are finished early, and the consumer is let go.
 */
export async function runPool(
  core: Core,
  all: Claim[],
  lanes: Lane[],
  finish: (claims: Claim[]) => Promise<void>,
): Promise<void> {
  const inFlight = new Map<Promise<void>, Sendable[]>();
  // Finishing early takes a connection.
  const connections = all.length > 1 ? CONNECTIONS - 1 : CONNECTIONS;
  // One draw for the whole claim, so that deliveries that fail together are retried by one wake-up call.
  const chance = core.random();
  const clock = metronome();
  let { sliceEnd } = all[0] as Claim;
  let [claims, lookedAt, wanted, answered] = [all, core.now(), true, false];

  async function stepAside(): Promise<void> {
    const idle = withdrawIdle(claims, lanes, [...inFlight.values()]);
    claims = claims.filter((claim) => !idle.includes(claim));
    // Their own failure must not lose the results of the requests that are out. Their leases lapse.
    if (idle.length > 0)
      await finish(idle).catch((error: unknown) => core.log("error", "record.threw", { error: describeError(error) }));
    const time = DETACHED_LIFETIME - core.settings.sendTimeoutMs - TIME_TO_RECORD;
    // A broadcast to a slow service would otherwise have all its batches claimed at once, past `max_concurrency`.
    const midway = claims[0]?.batch.queue === "bulk" && lanes.some(({ waiting }) => waiting.length > 0);
    if (time < 0 || midway) return;
    sliceEnd = Math.min(sliceEnd, core.now() + time);
    core.detach();
  }

  for (;;) {
    const now = core.now();
    const ready =
      wanted && now < sliceEnd && inFlight.size < connections ? lanes.filter((lane) => canStart(lane, now)) : [];
    if (ready.length === 0) {
      if (inFlight.size === 0) break;
      const ticked = (await Promise.race([...inFlight.keys(), clock.next()])) === "tick";
      if (ticked && !answered) await stepAside();
      answered = !ticked;
    } else if (now - lookedAt >= LOOK_UP_EVERY) {
      wanted = await stillWanted(core, claims, lanes);
      lookedAt = core.now();
    } else {
      // The least busy service goes next, so that one that hangs takes no more than its share of the connections.
      const lane = ready.reduce((least, other) => (other.inFlight < least.inFlight ? other : least));
      const group = lane.waiting[0] as Sendable[];
      const running: Promise<void> = request(core, lane, chance).finally(() => inFlight.delete(running));
      inFlight.set(running, group);
    }
  }
  clock.stop();
  for (const lane of lanes) deferHeld(lane, core.now(), chance);
  if (claims.length > 0) await finish(claims);
}

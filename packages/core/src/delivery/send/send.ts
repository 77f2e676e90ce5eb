import { explain } from "@shirase/contract/reasons";
import { sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { chunked } from "../../platform/sql.ts";
import type { Delivery } from "../store/deliveries.ts";
import type { ServiceState } from "../store/schema.ts";
import { serviceStates } from "../store/schema.ts";
import type { Claim } from "./claim.ts";
import { giveUp } from "./dead-letters.ts";
import { idleState, type Lane, openLane, someOf } from "./lane.ts";
import { personalize } from "./personalize.ts";
import { runPool } from "./pool.ts";
import { recheck, type Sendable } from "./recheck.ts";
import { record } from "./record.ts";

declare module "../../platform/core.ts" {
  interface Plugins {
    /** The last word before an app's pushes leave, which unlike a policy may write. Holds some back, and gives the rest. */
    admit(core: Core, claim: Claim, sendables: Sendable[]): Promise<Sendable[]>;
  }
}

/** A batch whose outcomes could not be stored is pushed again. After this many tries it goes to the dead letters. */
export const MAX_UNRECORDED = 5;

async function openLanes(core: Core, claim: Claim, sendables: Sendable[]): Promise<Lane[]> {
  const lanes: Lane[] = [];
  for (const [name, ofChannel] of Map.groupBy(sendables, ({ device }) => device.channel)) {
    const channel = core.plugins.channels[name];
    const prepare = await channel.open(
      core,
      claim,
      ofChannel.map(({ device }) => device),
    );
    for (const [origin, ofService] of Map.groupBy(ofChannel, ({ device }) => channel.origin(core, device))) {
      const state = claim.services.get(origin) ?? idleState(claim.app.id, origin);
      lanes.push(
        openLane(
          state,
          prepare,
          chunked(ofService, channel.pushesPerRequest, () => 1),
        ),
      );
    }
  }
  return lanes;
}

async function confirmTickets(core: Core, claim: Claim): Promise<void> {
  const now = core.now();
  const dueTickets = claim.deliveries.filter(({ ticket, notBefore }) => ticket !== null && notBefore <= now);
  for (const [name, deliveries] of Map.groupBy(
    dueTickets,
    ({ subscriptionId }) => claim.devices.get(subscriptionId)?.channel,
  )) {
    if (name) await core.plugins.channels[name].confirm?.(core, claim, deliveries);
    else for (const erased of deliveries) erased.ticket = null;
  }
}

/** The states that differ from the stored ones. The claim is brought up to date with them. */
function changedStates(claim: Claim, lanes: Lane[]): ServiceState[] {
  return lanes.flatMap(({ state, anyAccepted, failed }) => {
    if (claim.app.settings.retireFailing) state.failing = anyAccepted ? [] : someOf([...state.failing, ...failed]);
    const stored = claim.services.get(state.origin) ?? idleState(state.appId, state.origin);
    claim.services.set(state.origin, { ...state });
    return JSON.stringify(state) === JSON.stringify(stored) ? [] : state;
  });
}

/** One line for each cause, not for each device: a broadcast's failures would otherwise flood the log. */
function logFailures(core: Core, { notification, batch }: Claim, attempted: Delivery[]): void {
  const failures = attempted.filter(({ outcome }) => outcome !== "sent" && outcome !== "gone");
  for (const alike of Map.groupBy(
    failures,
    ({ outcome, code, httpStatus }) => `${outcome} ${code} ${httpStatus}`,
  ).values()) {
    const { outcome, code, detail, httpStatus } = alike[0] as Delivery;
    const ids = { appId: notification.appId, notificationId: notification.id, batchId: batch.id };
    core.log("warn", "push.failed", {
      ...ids,
      deliveries: alike.length,
      outcome,
      code,
      httpStatus,
      ...explain(code, detail),
    });
  }
}

/** Rechecks an app's claimed batches, sends what is due and records what came of it. */
export async function sendBatches(core: Core, claims: Claim[]): Promise<void> {
  const sendables: Sendable[] = [];
  for (const claim of claims) {
    if (claim.batch.unrecorded > MAX_UNRECORDED) giveUp(core, claim);
    await confirmTickets(core, claim);
    sendables.push(...(await personalize(core, claim, await recheck(core, claim))));
  }
  const attemptsBefore = new Map(claims.map((claim) => [claim, claim.deliveries.map(({ attempts }) => attempts)]));
  const [first] = claims as [Claim];
  const lanes = await openLanes(core, first, await core.plugins.admit(core, first, sendables));

  await runPool(core, claims, lanes, async (finished) => {
    await record(core, finished, saveStates(core, changedStates(first, lanes)));
    for (const claim of finished) {
      const before = attemptsBefore.get(claim);
      logFailures(
        core,
        claim,
        claim.deliveries.filter(({ attempts }, slot) => attempts !== before?.[slot]),
      );
    }
  });
}

/** A hold only ever grows, since another sender may have stored a longer one since this one read it. */
function saveStates(core: Core, states: ServiceState[]): Statement[] {
  const { appId, origin, holdUntil, holdReason } = serviceStates;
  return states.map((state) =>
    core.db
      .insert(serviceStates)
      .values(state)
      .onConflictDoUpdate({
        target: [appId, origin],
        set: {
          ...state,
          holdUntil: sql`max(${holdUntil}, ${state.holdUntil})`,
          holdReason: sql`iif(${state.holdUntil} >= ${holdUntil}, ${state.holdReason}, ${holdReason})`,
        },
      }),
  );
}

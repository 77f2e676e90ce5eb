import type { Call, Invocation } from "../../../../tests/harness/limits.ts";
import { SET_FENCE } from "../../../../tests/harness/moves.ts";
import { MINUTE, SECOND } from "../../../../tests/harness/world.ts";
import type { Run } from "./run.ts";

/** In the message of every error that the simulation throws at the product. Any other error in the log is a bug. */
export const INJECTED = "injected fault";

/** A stall comes before or after the call takes effect, and outlasts a lease. */
const CALL_FAULTS = {
  d1: ["fails before", "fails after", "stalls before", "stalls after", "killed before", "killed after", "goes down"],
  queue: ["fails before", "fails after", "stalls before", "killed before", "killed after"],
  network: ["killed before", "killed after"],
} as const;
const MESSAGE_FAULTS = ["dropped", "duplicated", "duplicated late", "delayed"] as const;

export const FAULTS = [
  ...Object.entries(CALL_FAULTS).flatMap(([to, faults]) => faults.map((fault) => `${to} ${fault}`)),
  ...MESSAGE_FAULTS.map((fault) => `message ${fault}`),
];

export type CallFault = (typeof CALL_FAULTS)["d1"][number];

/** What became of one invocation, as seen from outside it. */
export interface Fate {
  faulted?: boolean;
  /** Whether it has made a request since it last spoke to D1. */
  exposed?: boolean;
  /** Whether D1 took its write of the outcomes of all the batches that it claimed together. */
  recorded?: boolean;
  /** The ids of those that are still to be written. */
  holds?: number[];
  claimedAt?: number;
  leaseUntil?: number;
}

const CLAIM = /^update "batches" set "leaseToken" = \?, "leaseUntil" = \?.* returning/;
const RECORD = /^update "batches" set .*"deliveries" = /;

/** Brings faults into every call and every queue message, until the seed's share is spent. `script` replaces chance. */
export function injectFaults(run: Run, script?: (call: Call) => CallFault | undefined) {
  const { dice, timeline, world } = run;
  const rate = script ? 0 : dice.pick([0.02, 0.05, 0.12]);
  let left = dice.between(2, 12);
  let fencedOnce = false;
  let outage = { until: 0, spares: "" };
  const strikes = (weight: number) => left > 0 && dice.chance(rate * weight) && left-- > 0;

  function choose(call: Call, fate: Fate): CallFault | undefined {
    if (script) return script(call);
    // The moments around a batch's requests are few, and are where a fault can repeat a push.
    const weight =
      call.to === "network"
        ? 3 / run.devices.length
        : fate.exposed
          ? 4
          : call.invocation.name.endsWith("cron")
            ? 0.3
            : 1;
    return strikes(weight) ? dice.pick(CALL_FAULTS[call.to]) : undefined;
  }

  function watch({ queries = [] }: Call, fate: Fate, result) {
    const rowsOf = (pattern: RegExp) => result?.[queries.findIndex((query) => pattern.test(query))]?.results ?? [];
    if (queries.some((query) => RECORD.test(query))) {
      fate.holds = fate.holds?.filter((held) => !rowsOf(RECORD).some(({ id }) => id === held));
      fate.recorded = !fate.holds?.length;
    }
    // The fence is up for a few calls only, which a story's own requests seldom meet.
    if (!fencedOnce && queries.some((query) => SET_FENCE.test(query))) {
      fencedOnce = true;
      timeline.start(() => run.ask(run.app, "POST", "/resources/unused/resolve"));
    }
    const claimed = rowsOf(CLAIM);
    const holds = claimed.map(({ id }) => id);
    if (claimed[0]) Object.assign(fate, { claimedAt: world.now, leaseUntil: claimed[0].leaseUntil, holds });
  }

  timeline.intercept = async (call, perform) => {
    const { to, invocation } = call;
    const fate = fateOf(run, invocation);
    const fault = invocation.killed ? undefined : choose(call, fate);
    if (to !== "queue") fate.exposed = to === "network";
    if (fault) {
      run.note(`${to} ${fault}`, invocation.name);
      fate.faulted = true;
    }
    if (fault === "goes down")
      outage = { until: world.now + dice.pick([1, 30, 200]) * SECOND, spares: dice.pick(["queue dead", ""]) };

    async function strike(when: "before" | "after") {
      if (fault === `stalls ${when}`) await timeline.wait(dice.between(40 * SECOND, 5 * MINUTE));
      if (fault === `killed ${when}`) invocation.killed = true;
      const down = to === "d1" && when === "before" && world.now < outage.until && invocation.name !== outage.spares;
      if (!invocation.killed && !down && fault !== `fails ${when}`) return;
      fate.faulted = true;
      throw new Error(`Network connection lost: ${INJECTED}`);
    }
    if (to !== "network") await timeline.wait(dice.between(1, 40));
    await strike("before");
    const result = await timeline.perform(call, perform);
    watch(call, fate, result);
    await strike("after");
    return result;
  };

  world.queues.carry = (queued) => {
    // The cron of a database that the seed does not use would change nothing, and is left out to save time.
    if (queued.body.kind === "cron" && !run.databases.includes(queued.body.database)) return [];
    const after = (most: number) => ({ ...queued, at: queued.at + dice.between(0, most) });
    // A receipt is the one message with no row behind it. Queues lose nothing that they have taken.
    const possible = MESSAGE_FAULTS.filter((fault) => fault !== "dropped" || queued.body.kind !== "receipt");
    const fault = strikes(3) ? dice.pick(possible) : undefined;
    if (fault) run.note(`message ${fault}`, queued.body.kind);
    if (fault === "dropped") return [];
    if (fault === "delayed") return [after(5 * MINUTE)];
    // Every message takes its own time, so any two may change places.
    return [after(100), ...(fault ? [after(fault === "duplicated" ? 100 : 3 * MINUTE)] : [])];
  };
}

export function fateOf({ fates }: Run, invocation: Invocation): Fate {
  if (!fates.has(invocation)) fates.set(invocation, {});
  return fates.get(invocation);
}

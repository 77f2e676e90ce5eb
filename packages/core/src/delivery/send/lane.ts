import type { Core } from "../../platform/core.ts";
import type { ServiceState } from "../store/schema.ts";
import type { Prepare, Transmit } from "./channel.ts";
import { type PushResult, waitUntil } from "./push-results.ts";
import type { Sendable } from "./recheck.ts";

/** One claim's pushes to one push service, and how that service has been answering them. */
export interface Lane {
  /** A copy of the stored state, edited as answers come in. */
  state: ServiceState;
  prepare: Prepare;
  /** Each is one request's worth. */
  waiting: Sendable[][];
  /** Those of them that are ready to go. */
  prepared: Map<Sendable[], Promise<Transmit>>;
  inFlight: number;
  /** Requests are numbered as they start. */
  started: number;
  lastAnswered: number;
  timeoutsInARow: number;
  anyAccepted: boolean;
  failed: number[];
}

/** One device can be throttled, or hang, on its own. This many means that it is the service. */
const SEVERAL = 3;
const MIN_STALL_HOLD = 1000;
/** Held batches wake up to this long after their hold ends. */
export const MAX_HOLD_SPREAD = 15_000;
/** For this long after a throttle's hold, the next refusal is probably near. Every open connection would meet it. */
const WARY_FOR = 60_000;

export function openLane(state: ServiceState, prepare: Prepare, waiting: Sendable[][]): Lane {
  return {
    state: { ...state },
    prepare,
    waiting,
    prepared: new Map(),
    inFlight: 0,
    started: 0,
    lastAnswered: 0,
    timeoutsInARow: 0,
    anyAccepted: false,
    failed: [],
  };
}

export function idleState(appId: string, origin: string): ServiceState {
  return { appId, origin, holdUntil: 0, holdReason: null, throttled: [], throttledUntil: 0, failing: [] };
}

export function canStart({ state, waiting, timeoutsInARow, inFlight }: Lane, now: number): boolean {
  // After a timeout, the requests that are still out will tell whether the service is down. More would only hang too.
  const oneAtATime = timeoutsInARow > 0 || (state.holdReason === "throttled" && now < state.holdUntil + WARY_FOR);
  return waiting.length > 0 && state.holdUntil <= now && (!oneAtATime || inFlight === 0);
}

/** A few distinct ids are enough to tell one device from several. */
export function someOf(ids: number[]): number[] {
  return [...new Set(ids)].slice(-SEVERAL);
}

function hold(state: ServiceState, until: number, reason: ServiceState["holdReason"]): void {
  if (until > state.holdUntil) Object.assign(state, { holdUntil: until, holdReason: reason });
}

export function noteResult(core: Core, lane: Lane, deviceId: number, result: PushResult): void {
  const { state } = lane;
  const now = core.now();
  if (result.verdict === "sent") lane.anyAccepted = true;
  if (result.verdict === "failed" || result.verdict === "retry") lane.failed.push(deviceId);
  if (result.verdict !== "wait") return;

  const until = waitUntil(result, now);
  state.throttled = someOf([...(state.throttledUntil > now ? state.throttled : []), deviceId]);
  state.throttledUntil = until;
  if (state.throttled.length >= SEVERAL) hold(state, until, "throttled");
}

/**
 * Timeouts are "in a row" by when they started. Scattered dead endpoints fill all the connections in time and then
 * time out together, but requests that began after them were answered.
 */
export function noteRequest(core: Core, lane: Lane, number: number, timedOut: boolean): void {
  if (number < lane.lastAnswered) return;
  if (!timedOut) {
    Object.assign(lane, { lastAnswered: number, timeoutsInARow: 0 });
  } else if (++lane.timeoutsInARow >= SEVERAL && lane.waiting.length > 0) {
    hold(lane.state, core.now() + Math.max(MIN_STALL_HOLD, core.settings.retryDelaysMs[0] ?? 0), "service_stalled");
  }
}

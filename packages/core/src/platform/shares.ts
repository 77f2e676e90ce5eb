import type { Services } from "./core.ts";
import type { QueueName } from "./messages.ts";

interface Share {
  messages: number;
  period: number;
  /** The queue that takes a team's further messages. */
  overflow: QueueName;
}

/**
 * A queue is first come, first served, so a team may put only so many messages into it for each period in which they
 * fall due. Higher, and other teams wait longer; lower, and a busy team shares its wait with floods sooner.
 */
const SHARES: Partial<Record<QueueName, Share>> = {
  direct: { messages: 20, period: 2000, overflow: "surge" },
  bulk: { messages: 10, period: 10_000, overflow: "backlog" },
};

/** Forgetting gives each team one more share, and no more. */
const MAX_COUNTS = 10_000;

/** In the isolate's memory, since a count in D1 would cost every send a write. */
const countsByBindings = new WeakMap<Services["databases"], Map<string, number>>();

/** Counts one message against its team's share of `home`, and gives the queue that it goes into. */
export function takeShare(services: Services, home: QueueName, team: number | undefined, dueAt: number): QueueName {
  const share = SHARES[home];
  if (!share) return home;
  const counts = countsByBindings.get(services.databases) ?? new Map<string, number>();
  countsByBindings.set(services.databases, counts);
  if (counts.size >= MAX_COUNTS) counts.clear();

  const key = `${home} ${team} ${Math.floor(dueAt / share.period)}`;
  const taken = counts.get(key) ?? 0;
  counts.set(key, taken + 1);
  return taken < share.messages ? home : share.overflow;
}

/** For work that came from `queue`. If that is an overflow, the work's next steps stay there. */
export function workingIn<Handle extends Services>(handle: Handle, queue: QueueName): Handle {
  const home = Object.entries(SHARES).find(([, { overflow }]) => overflow === queue)?.[0];
  return home ? { ...handle, queues: { ...handle.queues, [home]: handle.queues[queue] } } : handle;
}

import type { Services } from "./core.ts";

interface Group<Item, Result> {
  items: Item[];
  results: PromiseWithResolvers<Result[]>;
  /** Resolved when it has no more reason to wait. */
  turn: PromiseWithResolvers<void>;
}

interface Line<Item, Result> {
  running: number;
  /** It takes in what arrives while others run. */
  next?: Group<Item, Result>;
}

/** A group does not wait longer for the one before it, whose request may have been ended. */
const MAX_WAIT = 250;

/** Workers end a request that waits for another's promise with no timer or I/O of its own. This is that timer. */
const MAX_RUN = 60_000;

async function within<Result>(ms: number, promise: Promise<Result>, otherwise: () => Result): Promise<Result> {
  const timeUp = Promise.withResolvers<void>();
  const timer = setTimeout(timeUp.resolve, ms);
  try {
    return await Promise.race([promise, timeUp.promise.then(otherwise)]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Lets an isolate's requests share their calls to D1. A lone item runs at once. Those that arrive under the same key
 * meanwhile run next, together, in the request of the first of them. So nobody is given what was read before they came.
 */
export function gatherer<Item, Result>(
  maxItems: number,
): (services: Services, key: string, item: Item, run: (items: Item[]) => Promise<Result[]>) => Promise<Result> {
  const linesByBindings = new WeakMap<Services["databases"], Map<string, Line<Item, Result>>>();

  return async (services, key, item, run) => {
    const lines = linesByBindings.get(services.databases) ?? new Map<string, Line<Item, Result>>();
    linesByBindings.set(services.databases, lines);
    const line = lines.get(key) ?? { running: 0 };
    lines.set(key, line);

    if (line.next && line.next.items.length < maxItems) {
      const { items, results, turn } = line.next;
      const index = items.push(item) - 1;
      if (items.length === maxItems) turn.resolve();
      const all = await within(MAX_RUN, results.promise, () => {
        throw new Error("The request that this one was gathered with did not finish.");
      });
      return all[index] as Result;
    }

    const group: Group<Item, Result> = {
      items: [item],
      results: Promise.withResolvers(),
      turn: Promise.withResolvers(),
    };
    async function lead(): Promise<Result[]> {
      if (line.running > 0 || line.next) {
        line.next = group;
        await within(MAX_WAIT, group.turn.promise, () => undefined);
        if (line.next === group) line.next = undefined;
      }
      line.running++;
      try {
        return await run(group.items);
      } finally {
        line.running--;
        line.next?.turn.resolve();
        if (line.running === 0 && !line.next) lines.delete(key);
      }
    }
    const led = lead();
    led.then(group.results.resolve, group.results.reject);
    // The others depend on it, even if this request's own caller hangs up.
    services.keepAlive(group.results.promise.catch(() => undefined));
    return (await led)[0] as Result;
  };
}

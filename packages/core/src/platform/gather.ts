import type { Services } from "./core.ts";

export interface GatherOptions {
  maxItems: number;
  /** Under load, how long a group stays open for more. It adds that to a request's time, and divides the calls to D1. */
  lingerMs: number;
}

export type Gather<Item, Result> = (
  services: Services,
  key: string,
  item: Item,
  run: (items: Item[]) => Promise<Result[]>,
) => Promise<Result>;

interface Group<Item, Result> {
  items: Item[];
  results: PromiseWithResolvers<Result[]>;
  full: PromiseWithResolvers<void>;
}

/** The groups under one key. */
interface Line<Item, Result> {
  /** Ends when the latest group has run. */
  latest?: Promise<unknown>;
  open?: Group<Item, Result>;
  /** Items have come together lately, so the next is unlikely to stay alone. */
  busyUntil: number;
}

/** A group does not wait longer for the one before it, whose request may have been ended. */
const MAX_WAIT = 250;
const BUSY_FOR = 50;
/** Workers end a request that waits for another's promise with no timer or I/O of its own. This is that timer. */
const MAX_RUN = 60_000;
/** Past this many, the lines that are idle are dropped. */
const MAX_LINES = 1000;

/** Gives what the promise gives, or nothing once the time is up. */
async function within<Result>(ms: number, promise: Promise<Result>): Promise<Result | undefined> {
  const timeUp = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => timeUp.resolve(undefined), ms);
  try {
    return await Promise.race([promise, timeUp.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Lets an isolate's requests share their calls to D1. A lone item runs at once. Those that arrive under the same key
 * meanwhile run next, together, in the request of the first of them. So nobody is given what was read before they came.
 */
export function gatherer<Item, Result>({ maxItems, lingerMs }: GatherOptions): Gather<Item, Result> {
  const linesByBindings = new WeakMap<Services["databases"], Map<string, Line<Item, Result>>>();

  function lineOf({ databases }: Services, key: string): Line<Item, Result> {
    const lines = linesByBindings.get(databases) ?? new Map<string, Line<Item, Result>>();
    linesByBindings.set(databases, lines);
    if (lines.size > MAX_LINES) for (const [name, { latest }] of lines) if (!latest) lines.delete(name);
    const line = lines.get(key) ?? { busyUntil: 0 };
    lines.set(key, line);
    return line;
  }

  async function join(group: Group<Item, Result>, item: Item): Promise<Result> {
    const index = group.items.push(item) - 1;
    if (group.items.length === maxItems) group.full.resolve();
    const results = await within(MAX_RUN, group.results.promise);
    if (!results) throw new Error("The request that this one was gathered with did not finish.");
    return results[index] as Result;
  }

  async function fill(line: Line<Item, Result>, group: Group<Item, Result>, before?: Promise<unknown>): Promise<void> {
    line.open = group;
    const full = group.full.promise;
    await Promise.all([within(lingerMs, full), before && within(MAX_WAIT, Promise.race([before, full]))]);
    if (line.open === group) line.open = undefined;
  }

  return async (services, key, item, run) => {
    const line = lineOf(services, key);
    if (line.open && line.open.items.length < maxItems) return join(line.open, item);

    const group: Group<Item, Result> = {
      items: [item],
      results: Promise.withResolvers(),
      full: Promise.withResolvers(),
    };
    const before = line.latest;
    const ended = group.results.promise.catch(() => undefined);
    line.latest = ended;
    // The others depend on it, even if this request's own caller hangs up.
    services.keepAlive(ended);
    try {
      if (before || services.now() < line.busyUntil) await fill(line, group, before);
      const results = await run(group.items);
      group.results.resolve(results);
      return results[0] as Result;
    } catch (error) {
      group.results.reject(error);
      throw error;
    } finally {
      line.busyUntil = group.items.length > 1 ? services.now() + BUSY_FOR : 0;
      if (line.latest === ended) line.latest = undefined;
    }
  };
}

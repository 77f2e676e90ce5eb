import { AsyncLocalStorage } from "node:async_hooks";
import { Buffer } from "node:buffer";

/** What Cloudflare's paid plan allows one invocation, and local workerd does not check. */
export const PRODUCTION = {
  callsInFlight: 6,
  subrequests: 10_000,
  queries: 1000,
  parameters: 100,
  statementBytes: 100_000,
  valueBytes: 2_000_000,
  /** For a queue consumer and for cron. */
  wallTime: 15 * 60_000,
  messageBytes: 128_000,
  sendBatchMessages: 100,
  sendBatchBytes: 256_000,
  delaySeconds: 86_400,
  /** Ours, not Cloudflare's: such a write to a team's data would not meet its fence. */
  writesOutsideTransact: 0,
};

export type Limit = keyof typeof PRODUCTION;

/** One request, one batch of queue messages or one cron run. */
export interface Invocation {
  /** Such as `POST /api/v1/notify`, `queue bulk` or `cron`. */
  name: string;
  /** The most that it used of each limit. */
  used: Partial<Record<Limit, number>>;
  inFlight: number;
  /** Once set, nothing that it does has any effect, and its answer and acknowledgements are lost. */
  killed?: boolean;
}

/** Something that an invocation asks of D1, of a queue, of an inbox hub or of the network. */
export interface Call {
  to: "d1" | "queue" | "hub" | "network";
  invocation: Invocation;
  /** For D1: the text of its statements. */
  queries?: string[];
  /** For D1: its binding. */
  binding?: string;
}

export class Killed extends Error {}

export type Limits = ReturnType<typeof createLimits>;

/** Measures each invocation. A breach is noted and not thrown, since the product would catch it and carry on. */
export function createLimits(now: () => number) {
  const running = new AsyncLocalStorage<Invocation>();

  function use(limit: Limit, amount: number) {
    const invocation = running.getStore();
    if (invocation) invocation.used[limit] = Math.max(invocation.used[limit] ?? 0, amount);
  }

  const limits = {
    invocations: [] as Invocation[],
    current: () => running.getStore(),
    use,
    /** Replace it to delay calls or to make them fail. */
    intercept: (_call: Call, perform: () => Promise<unknown>) => perform(),

    most: (limit: Limit, name = "") =>
      limits.invocations.reduce(
        (most, each) => (each.name.startsWith(name) ? Math.max(most, each.used[limit] ?? 0) : most),
        0,
      ),
    breaches: () =>
      limits.invocations.flatMap(({ name, used }) =>
        Object.entries(used).flatMap(([limit, amount]) =>
          amount > PRODUCTION[limit]
            ? `${name}: ${limit} is ${amount}, and production allows ${PRODUCTION[limit]}`
            : [],
        ),
      ),

    invoke<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
      const invocation: Invocation = { name, used: {}, inFlight: 0 };
      const start = now();
      limits.invocations.push(invocation);
      return running.run(invocation, async () => {
        const result = await work();
        use("wallTime", now() - start);
        if (invocation.killed) throw new Killed(name);
        return result;
      });
    },

    /** The test's own calls, which belong to no invocation, go straight through. */
    async call<Result>(
      to: Call["to"],
      perform: () => Promise<Result>,
      queries?: string[],
      binding?: string,
    ): Promise<Result> {
      const invocation = running.getStore();
      if (!invocation) return perform();
      use("subrequests", (invocation.used.subrequests ?? 0) + 1);
      if (to === "d1") use("queries", (invocation.used.queries ?? 0) + 1);
      use("callsInFlight", ++invocation.inFlight);
      try {
        return (await limits.intercept({ to, invocation, queries, binding }, perform)) as Result;
      } finally {
        invocation.inFlight--;
      }
    },
  };
  return limits;
}

export function limitedDatabase(db: D1Database, limits: Limits, binding: string): D1Database {
  function wrap(query: string, real: D1PreparedStatement) {
    const asking =
      (method: string) =>
      (...options: unknown[]) => {
        if (binding.startsWith("DB") && /^\s*(insert|update|delete|replace)/i.test(query))
          limits.use("writesOutsideTransact", 1);
        return limits.call("d1", () => real[method](...options), [query], binding);
      };
    return {
      query,
      real,
      bind(...params: unknown[]) {
        const sizes = params.map((param) => (typeof param === "string" ? Buffer.byteLength(param) : 8));
        // The values of a plain insert or update all go into one row.
        const oneRow = /^(insert into|update) "/.test(query);
        limits.use("valueBytes", oneRow ? sizes.reduce((sum, size) => sum + size, 0) : Math.max(0, ...sizes));
        limits.use("parameters", params.length);
        return wrap(query, real.bind(...params));
      },
      run: asking("run"),
      all: asking("all"),
      raw: asking("raw"),
      first: asking("first"),
    };
  }
  return {
    prepare(query: string) {
      limits.use("statementBytes", Buffer.byteLength(query));
      return wrap(query, db.prepare(query));
    },
    batch: (list: ReturnType<typeof wrap>[]) =>
      limits.call(
        "d1",
        () => db.batch(list.map(({ real }) => real)),
        list.map(({ query }) => query),
        binding,
      ),
  } as unknown as D1Database;
}

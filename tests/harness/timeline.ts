import { type Call, Killed } from "./limits.ts";
import { type Queued, queueOption } from "./queues.ts";
import type { World } from "./world.ts";

const LATENCY = { d1: 5, queue: 5, network: 50 };

function replace(target: object, members: object): () => void {
  const before = Object.fromEntries(Object.keys(members).map((name) => [name, target[name]]));
  Object.assign(target, members);
  return () => Object.assign(target, before);
}

/**
 * Runs a world's invocations side by side, as Cloudflare does, on the world's clock. Every call takes time and the
 * product's own timeouts run on that clock too. Only one thing happens at once, so a run can be repeated exactly.
 * Between runs the world is as it was, and answers at once.
 */
export function createTimeline(world: World) {
  const { queues, limits } = world;
  let timers: { at: number; fire: () => void }[] = [];
  let query: Promise<unknown> | undefined;
  const failures: unknown[] = [];
  const consumers: Record<string, number> = {};

  function after(ms: number, fire: () => void) {
    const timer = { at: world.now + Math.max(0, Math.ceil(ms)), fire };
    timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return timer;
  }

  function watch(work: Promise<unknown>) {
    work.catch((error) => error instanceof Killed || failures.push(error));
  }

  function consume(message: Queued) {
    consumers[message.queue] = (consumers[message.queue] ?? 0) + 1;
    watch(queues.deliver(message).finally(() => consumers[message.queue]--));
  }

  /** The earliest message whose queue has a consumer to spare. */
  function nextMessage(): Queued | undefined {
    const full = Object.keys(consumers).filter((queue) => consumers[queue] >= queueOption(queue, "max_concurrency"));
    return queues.waiting.reduce<Queued | undefined>(
      (first, each) => (full.includes(each.queue) || (first && first.at <= each.at) ? first : each),
      undefined,
    );
  }

  const timeline = {
    wait: (ms: number) => new Promise<void>((resolve) => after(ms, resolve)),
    /** Makes the call now. The clock stands still while the real D1 works. */
    perform({ to }: Call, perform: () => Promise<unknown>) {
      const result = perform();
      if (to === "d1") query = result.catch(() => {});
      return result;
    },
    /** How a call is carried out. Replace it to bring in faults. */
    async intercept(call: Call, perform: () => Promise<unknown>) {
      await timeline.wait(LATENCY[call.to]);
      return timeline.perform(call, perform);
    },
    /** Starts something, such as a client or a cron run, beside all else. If it throws, `run` does. */
    start: (work: () => Promise<unknown>, delay = 0) => void after(delay, () => watch(work())),
    /** When the next thing happens. Infinity if nothing is left. */
    nextAt: () => Math.min(timers[0]?.at ?? Infinity, nextMessage()?.at ?? Infinity),

    /** Lets `ms` pass, or without it runs until nothing is left to happen. */
    async run(ms = Number.POSITIVE_INFINITY) {
      const end = world.now + ms;
      const clear = (timer) => {
        timers = timers.filter((other) => other !== timer);
      };
      const restores = [
        replace(globalThis, { setTimeout: (fire, delay) => after(delay, fire), clearTimeout: clear }),
        replace(limits, { intercept: timeline.intercept }),
        replace(world.runtime, { sleep: timeline.wait }),
      ];
      try {
        for (;;) {
          await query;
          // A turn of the real event loop, in which whatever was woken runs up to its next call.
          await scheduler.wait(0);
          if (failures.length > 0) throw failures[0];
          const at = timeline.nextAt();
          if (at > end || at === Infinity) break;
          world.now = Math.max(world.now, at);
          if (timers[0]?.at === at) timers.shift().fire();
          else consume(nextMessage());
        }
      } finally {
        for (const restore of restores) restore();
      }
      if (end < Infinity) world.now = end;
    },
  };
  return timeline;
}

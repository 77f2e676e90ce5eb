export type Clock = ReturnType<typeof createClock>;

/** Times are rounded up to this, so that thousands of pushes share one turn of the real event loop. */
const TICK = 5;

/** Virtual time. It stands still while code runs, and while the real D1 works. */
export function createClock(start: number) {
  const timers = new Map<number, Set<() => void>>();
  const working = new Set<Promise<unknown>>();
  let now = start;

  function after(ms: number, fire: () => void): () => void {
    const at = Math.ceil((now + Math.max(0, ms)) / TICK) * TICK;
    const due = timers.get(at) ?? new Set();
    timers.set(at, due.add(fire));
    return () => {
      due.delete(fire);
      if (due.size === 0 && timers.get(at) === due) timers.delete(at);
    };
  }

  async function settle(): Promise<void> {
    do {
      await Promise.allSettled(working);
      await scheduler.wait(0);
    } while (working.size > 0);
  }

  return {
    now: () => now,
    after,
    wait: (ms: number) => new Promise<void>((resolve) => void after(ms, resolve)),
    standStill<Result>(work: Promise<Result>): Promise<Result> {
      working.add(work);
      return work.finally(() => working.delete(work));
    },
    /** Lets time pass until `main` ends. The product's own timeouts run on this clock too. */
    async run<Result>(main: () => Promise<Result>): Promise<Result> {
      const real = { setTimeout, clearTimeout };
      Object.assign(globalThis, {
        setTimeout: (fire: () => void, ms = 0) => after(ms, () => fire()),
        clearTimeout: (cancel?: () => void) => cancel?.(),
      });
      let ended = false;
      const result = main();
      result.catch(() => undefined).finally(() => (ended = true));
      try {
        for (await settle(); !ended; await settle()) {
          if (timers.size === 0) throw new Error("Nothing is left to happen, and the scenario has not ended.");
          now = Math.min(...timers.keys());
          const due = timers.get(now) ?? [];
          timers.delete(now);
          for (const fire of due) fire();
        }
        return await result;
      } finally {
        Object.assign(globalThis, real);
      }
    },
  };
}

import { fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { LOOPBACK } from "@shirase/sandbox/loopback";
import { figure } from "./figures.ts";
import { progress } from "./progress.ts";
import type { News, Order, Tally } from "./sink-process.ts";

/** A push service that answers 201 at once. It has a process of its own, so that no sender pays for its work. */
export interface Sink {
  url: string;
  /** Starts a new tally, of the devices numbered from 0 to below `devices`. */
  expect(devices: number): Promise<void>;
  tally(): Promise<Tally>;
  /** Waits until every expected device has had a push, or until none has come for a minute. */
  filled(): Promise<Tally>;
  /** When a push next reaches this device, which must not be among the expected. */
  arrival(device: number): Promise<number>;
  stop(): void;
}

const PATIENCE = 60_000;

export async function startSink(): Promise<Sink> {
  const child = fork(join(import.meta.dirname, "sink-process.ts"), { serialization: "advanced" });
  const [{ port }] = (await once(child, "message")) as [{ port: number }];
  const askers: ((tally: Tally) => void)[] = [];
  const singles = new EventEmitter();
  child.on("message", (news: News) => {
    if ("tally" in news) askers.shift()?.(news.tally);
    if ("single" in news) singles.emit(String(news.single), news.at);
  });
  const ask = (order: Order): Promise<Tally> =>
    new Promise((resolve) => {
      askers.push(resolve);
      child.send(order);
    });

  let expected = 0;
  return {
    url: `http://${LOOPBACK}:${port}`,
    tally: () => ask({}),
    stop: () => void child.kill(),
    async expect(devices) {
      expected = devices;
      await ask({ expect: devices });
    },
    async filled() {
      for (const since = Date.now(); ; await setTimeout(100)) {
        const tally = await ask({});
        if (tally.reached === expected || Date.now() - Math.max(since, tally.lastAt) > PATIENCE) return tally;
        progress(`${figure(tally.reached)} of ${figure(expected)} pushes`);
      }
    },
    async arrival(device) {
      const [at] = await once(singles, String(device), { signal: AbortSignal.timeout(PATIENCE) });
      return at as number;
    },
  };
}

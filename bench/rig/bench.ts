import { ROOT } from "../../scripts/build/parts.ts";
import type { Figure } from "./figures.ts";
import { type MeteredStack, startMeteredStack } from "./metered-stack.ts";
import { progress } from "./progress.ts";
import { buildRelease } from "./release.ts";
import { seedSubscribers } from "./seed.ts";
import { type Sink, startSink } from "./sink.ts";

export interface Audience extends MeteredStack {
  subscribers: number;
}

export interface Bench {
  sink: Sink;
  /** A full size, shrunk by `--scale`. */
  scaled(size: number): number;
  /** An empty stack, which is stopped when the part ends. */
  stack(vars?: Record<string, string>, databases?: number): Promise<MeteredStack>;
  /** An empty stack that runs the first release. */
  releasedStack(): Promise<MeteredStack>;
  /** A stack whose app has this many subscribers, with no users. It is seeded once, and the parts share it. */
  audience(subscribers: number): Promise<Audience>;
}

/** Throws if the product did something wrong, such as losing a push. Being slow is a missed target. */
export type Part = (bench: Bench) => Promise<Figure[]>;

export async function openBench(scale: number): Promise<Bench & Record<"endPart" | "close", () => Promise<void>>> {
  const sink = await startSink();
  const ofPart: MeteredStack[] = [];
  const shared = new Map<number, Audience>();

  function start(vars?: Record<string, string>, databases?: number): Promise<MeteredStack> {
    progress("starting a stack");
    return startMeteredStack(sink, vars, databases);
  }
  async function endPart(): Promise<void> {
    for (const stack of ofPart.splice(0)) await stack.stop();
  }

  return {
    sink,
    endPart,
    scaled: (size) => Math.ceil(size * scale),
    async stack(vars, databases) {
      const stack = await start(vars, databases);
      ofPart.push(stack);
      return stack;
    },
    async releasedStack() {
      const stack = await startMeteredStack(sink, {}, 1, buildRelease(ROOT));
      ofPart.push(stack);
      return stack;
    },
    async audience(subscribers) {
      const known = shared.get(subscribers);
      if (known) return known;
      const audience = { ...(await start()), subscribers };
      shared.set(subscribers, audience);
      await seedSubscribers(audience, subscribers);
      return audience;
    },
    async close() {
      ofPart.push(...shared.values());
      shared.clear();
      await endPart();
      sink.stop();
    },
  };
}

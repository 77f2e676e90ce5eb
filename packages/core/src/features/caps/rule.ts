import { LIMITS } from "@shirase/contract/limits";
import type { Cap } from "@shirase/contract/restraint";
import type { CappedPush } from "../../audience/schema.ts";
import { MINUTE } from "../../platform/time.ts";

/** The cap that stops a push. `freeAt` is set where every cap has room for it in a moment. */
export interface Full {
  cap: Cap;
  freeAt?: number;
}

const windowOf = ({ per }: Cap): number => per * 1000;

/** Yesterday's 09:00 reminder may have left this much later than today's, which must still go under one a day. */
export function momentOf(cap: Cap): number {
  return Math.min(15 * MINUTE, windowOf(cap) / 100);
}

export function covers({ categories }: Cap, category: string | undefined): boolean {
  return categories === undefined || (category !== undefined && categories.includes(category));
}

/**
 * A person's counted pushes once `push` has left, or what stops it. The caps' categories are hashed like the push's.
 * A message counts once, whichever device it goes to; with `late`, it counts from this push's time.
 */
export function countPush(
  caps: Cap[],
  earlier: CappedPush[],
  push: CappedPush,
  { now, late }: { now: number; late: boolean },
): CappedPush[] | Full {
  const [leavesBy, message, category] = push;
  const counts = (cap: Cap, [at, , ofCategory]: CappedPush): boolean =>
    at > now - windowOf(cap) && covers(cap, ofCategory);
  const own = earlier.find(([, each]) => each === message);
  const unmet = caps.filter((cap) => covers(cap, category) && !(own && counts(cap, own)));
  if (unmet.length === 0 && !(own && late && own[0] < leavesBy)) return earlier;

  const others = earlier.filter((each) => each !== own && caps.some((cap) => counts(cap, each)));
  const full = unmet.flatMap((cap) => {
    const times = others.flatMap((each) => (counts(cap, each) ? each[0] : [])).sort((a, b) => a - b);
    const blocking = times.at(-cap.max);
    return blocking === undefined ? [] : { cap, freeAt: blocking + windowOf(cap) };
  });
  const lasting = full.find(({ cap, freeAt }) => freeAt - now > momentOf(cap));
  if (lasting) return { cap: lasting.cap };
  return full.sort((a, b) => b.freeAt - a.freeAt)[0] ?? [...others, push].slice(-LIMITS.cappedPushes);
}

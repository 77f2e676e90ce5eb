import { LIMITS } from "@shirase/contract/limits";
import type { Cap } from "@shirase/contract/restraint";
import type { CappedPush } from "../../audience/schema.ts";
import { MINUTE } from "../../platform/time.ts";

/** Yesterday's 09:00 reminder may have left a moment later than today's, and must not stop it under one a day. */
const SLACK = { share: 0.001, most: MINUTE };

export function windowOf({ per }: Cap): number {
  return per * 1000 - Math.min(SLACK.most, per * 1000 * SLACK.share);
}

export function covers({ categories }: Cap, category: string | undefined): boolean {
  return categories === undefined || (category !== undefined && categories.includes(category));
}

/**
 * A person's counted pushes once `push` has left, or the cap that stops it. The caps' categories are hashed like the
 * push's. A message counts once, whichever device it goes to; with `late`, it counts from now.
 */
export function countPush(caps: Cap[], earlier: CappedPush[], push: CappedPush, late: boolean): CappedPush[] | Cap {
  const [now, message, category] = push;
  const counts = (cap: Cap, [at, , ofCategory]: CappedPush): boolean =>
    at > now - windowOf(cap) && covers(cap, ofCategory);
  const own = earlier.find(([, each]) => each === message);
  const unmet = caps.filter((cap) => covers(cap, category) && !(own && counts(cap, own)));
  if (unmet.length === 0 && !(own && late && own[0] < now)) return earlier;

  const others = earlier.filter((each) => each !== own && caps.some((cap) => counts(cap, each)));
  const full = unmet.find((cap) => others.filter((each) => counts(cap, each)).length >= cap.max);
  return full ?? [...others, push].slice(-LIMITS.cappedPushes);
}

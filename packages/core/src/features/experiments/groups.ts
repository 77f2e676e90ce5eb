import { sha256 } from "@noble/hashes/sha2.js";
import type { Experiment } from "@shirase/contract/experiments";
import type { Target } from "../../delivery/store/source.ts";

export interface Group {
  heldOut: boolean;
  /** Their variant's index. Null for the rest of a test, who get its winner. */
  variant: number | null;
}

const encoder = new TextEncoder();

/** A user, or a device that has none. */
export function personOf({ userId, subscriptionId }: Pick<Target, "userId" | "subscriptionId">): string {
  return userId === null ? `device:${subscriptionId}` : `user:${userId}`;
}

/** The same whenever it is asked, so nothing is stored. The time of acceptance makes it a fresh draw for each send. */
export function groupOf(acceptedAt: number, person: string, { variants, test, holdout = 0 }: Experiment): Group {
  const digest = new DataView(sha256(encoder.encode(`${acceptedAt} ${person}`)).buffer);
  const draw = (index: number): number => digest.getUint32(index * 4) / 2 ** 32;
  const tested = draw(1) < (test?.share ?? 1);
  return { heldOut: draw(0) < holdout, variant: tested ? Math.floor(draw(2) * (variants?.length ?? 1)) : null };
}

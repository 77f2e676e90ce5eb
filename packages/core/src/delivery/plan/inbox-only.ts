import type { SourcePage, Target } from "../store/source.ts";

/** Under `push: false` a device only leads to its user, and one with no user to nobody. */
export function withoutUnpushedDevices({ targets, messages }: SourcePage): Target[] {
  return targets.flatMap((target) => {
    if (messages[target.message]?.push !== false) return target;
    return target.userId === null ? [] : { ...target, subscriptionId: null };
  });
}

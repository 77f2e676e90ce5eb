import { z } from "zod";
import { describeDuration } from "./durations.ts";
import { Key, listOf, Name, nonEmptyListOf, UserId } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const Cap = z.strictObject({
  max: z.int().min(1).max(LIMITS.cappedPushes).meta({ description: "Pushes to one person." }),
  per: z.int().min(1).max(LIMITS.capWindow).meta({ description: "The rolling window, in seconds." }),
  categories: nonEmptyListOf(Name, LIMITS.categories)
    .optional()
    .meta({ description: "Only pushes of these are counted and stopped. Default: all pushes." }),
});
export type Cap = z.output<typeof Cap>;

export function describeCap({ max, per }: Cap): string {
  return `${max} in ${describeDuration(per)}`;
}

export const Caps = listOf(Cap, LIMITS.caps)
  .refine(
    (caps) => caps.reduce((sum, { max }) => sum + max, 0) <= LIMITS.cappedPushes,
    `must have values of max that add up to at most ${LIMITS.cappedPushes}`,
  )
  .meta({ description: "Frequency caps for each person: a user, or a device with none. A push must fit them all." });

export const Digest = z.strictObject({
  key: Key,
  window: z.int().min(1).max(LIMITS.digestWindow).meta({ description: "Seconds from the first send." }),
  actor: Name.optional().meta({ description: "Who did it, for `digest.actors`." }),
  leading: z.boolean().optional().meta({ description: "The first goes at once, and a closing push if more came." }),
});
export type Digest = z.output<typeof Digest>;

export const DigestSummary = z.object({
  count: z.int(),
  actors: z.array(z.string()).meta({ description: "The latest three, distinct, with the latest first." }),
  actorCount: z.int(),
});
export type DigestSummary = z.output<typeof DigestSummary>;

/** The fields of a send that make for fewer pushes, or exempt it from that. */
export const Restraint = z.strictObject({
  bypassCaps: z.boolean().optional().meta({ description: "Neither stopped by caps nor counted toward them." }),
  replaceKey: Key.optional().meta({ description: "For each user, the newest send with this key replaces the others." }),
  digest: Digest.optional().meta({ description: "A user's sends under one key become one push and one inbox entry." }),
});
export type Restraint = z.output<typeof Restraint>;

/** Refuses what is kept for each user, where a send names none. */
export function checkNamesUsers(send: Restraint, named: boolean, context: z.RefinementCtx): void {
  for (const field of ["replaceKey", "digest"] as const) {
    if (send[field] !== undefined && !named)
      context.addIssue({ code: "custom", path: [field], message: "needs to.userIds" });
  }
}

export const CancelByKey = z.strictObject({
  replaceKey: Key,
  userIds: nonEmptyListOf(UserId, LIMITS.userIds).optional().meta({ description: "Default: every user." }),
});
export type CancelByKey = z.output<typeof CancelByKey>;

export const CanceledByKey = z.object({
  canceled: z.int().meta({ description: "The users whose newest send under the key had not finished." }),
  more: z.boolean().meta({ description: "Some users are left. Repeat the request." }),
});
export type CanceledByKey = z.output<typeof CanceledByKey>;

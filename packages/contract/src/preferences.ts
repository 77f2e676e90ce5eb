import { z } from "zod";
import { Instant, Name, TimeOfDay } from "./fields.ts";
import { LIMITS } from "./limits.ts";

/** What a person wants to receive. In an update, what is left out is kept and `null` clears. */
export const Preferences = z.strictObject({
  categories: z
    .record(Name, z.boolean())
    .refine((all) => Object.keys(all).length <= LIMITS.categories, `must have at most ${LIMITS.categories} categories`)
    .nullish(),
  quietHours: z
    .strictObject({ start: TimeOfDay, end: TimeOfDay })
    .refine(({ start, end }) => start !== end, "start and end must differ. To clear quiet hours, send null")
    .nullish(),
  pausedUntil: Instant.nullish(),
});
export type Preferences = z.output<typeof Preferences>;

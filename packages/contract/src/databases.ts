import { z } from "zod";
import { Timestamp } from "./fields.ts";

export const OperatorDatabase = z.object({
  id: z.int(),
  bytes: z.int().meta({ description: "As it is now or, if it did not answer, as cron last recorded it." }),
  nearlyFull: z.boolean().meta({ description: "It refuses new data, and takes no new team." }),
  teams: z.int(),
  dedicated: z.boolean().meta({ description: "A move gave it to one team, and it takes no others." }),
  spare: z.boolean().meta({ description: "It has never held a team, so one can move to it." }),
  bytesPerDay: z.int().nullable().meta({ description: "Growth over the last week. Null until a day has been seen." }),
  reachable: z.boolean().nullable().meta({ description: "Whether it answered. Null past the first 900." }),
  cronAt: Timestamp.nullable().meta({ description: "When cron last ran in it." }),
});
export type OperatorDatabase = z.output<typeof OperatorDatabase>;

export const MoveInput = z.strictObject({ database: z.int().min(1) });

/** In their order. From `waking` on, the new database serves the team. */
const MOVE_STEPS = ["copying", "comparing", "catching_up", "waking", "purging"] as const;
export type MoveStep = (typeof MOVE_STEPS)[number];

export const MoveProgress = z.object({
  from: z.int(),
  to: z.int(),
  step: z.enum(MOVE_STEPS),
  rows: z.int().meta({ description: "How many rows this step has copied or compared so far." }),
  startedAt: Timestamp,
  purgeAt: Timestamp.nullable().meta({ description: "When the old copy starts to be deleted." }),
  error: z.string().nullable().meta({ description: "Why the last attempt failed. Cron tries again each minute." }),
});
export type MoveProgress = z.output<typeof MoveProgress>;

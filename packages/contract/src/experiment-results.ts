import { z } from "zod";
import { Timestamp } from "./fields.ts";
import { Counts } from "./notifications.ts";
import { Conversions } from "./reports.ts";

const Interval = z.object({ low: z.number(), high: z.number() }).meta({ description: "With 95% confidence." });
export type Interval = z.output<typeof Interval>;

export const VariantResult = z.object({
  name: z.string(),
  counts: Counts.meta({ description: "Of a `test`, only its share: the rest are in the notification's counts." }),
  conversions: Conversions,
  rate: z.number().nullable().meta({
    description: "For each push sent: people who reached the `goal`, else clicks. Null until one is sent.",
  }),
  interval: Interval.nullable(),
});
export type VariantResult = z.output<typeof VariantResult>;

export const Winner = z.object({
  name: z.string(),
  significant: z.boolean().meta({ description: "Whether it beat every other by more than chance explains." }),
});
export type Winner = z.output<typeof Winner>;

const Group = z.object({ people: z.int(), converted: z.int(), rate: z.number() });

export const Lift = z.object({
  sent: Group,
  holdout: Group,
  difference: z.number().meta({ description: "The first rate less the second." }),
  interval: Interval,
  significant: z.boolean(),
  sampled: z.boolean().meta({ description: "Whether the groups are a sample of a larger audience." }),
});
export type Lift = z.output<typeof Lift>;

export const ExperimentResults = z.object({
  variants: z.array(VariantResult).optional(),
  winner: Winner.nullable()
    .optional()
    .meta({ description: "With `variants`. Null until a `test` is decided or, with none, until a push is sent." }),
  decideAt: Timestamp.optional().meta({ description: "Set while the rest of a `test` wait for its winner." }),
  lift: Lift.nullable().optional().meta({ description: "With `holdout`. Null until both groups have people." }),
});
export type ExperimentResults = z.output<typeof ExperimentResults>;

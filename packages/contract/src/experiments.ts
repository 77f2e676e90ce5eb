import { z } from "zod";
import { Content } from "./content.ts";
import { listOf, Name } from "./fields.ts";
import { LIMITS } from "./limits.ts";

/** What a variant leaves out comes from the send. The tag is the send's, so that one variant can replace another. */
export const Variant = z.strictObject({ name: Name, ...Content.omit({ tag: true }).partial().shape });
export type Variant = z.output<typeof Variant>;

export const Variants = listOf(Variant, LIMITS.variants)
  .min(2, "must have at least 2 items")
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "must each have a name of their own");

const SHARE = "must be a share from 0 to 1, such as 0.1 for a tenth";
const Seconds = z.int().max(LIMITS.experimentSeconds);

/** How a send's audience is divided, in wording and in time. */
export const Experiment = z.strictObject({
  variants: Variants.optional().meta({ description: "Split evenly. A user's devices share one." }),
  test: z
    .strictObject({ share: z.number().gt(0, "must be more than 0").max(1, SHARE), decideAfter: Seconds.min(1) })
    .optional()
    .meta({ description: "This share gets the variants. `decideAfter` seconds later, the rest get the winner." }),
  holdout: z
    .number()
    .min(0, SHARE)
    .max(1, SHARE)
    .optional()
    .meta({ description: "The share that is sent nothing, to measure `lift` against." }),
  spreadOver: Seconds.min(0).optional().meta({ description: "Seconds over which the pushes leave, in even steps." }),
});
export type Experiment = z.output<typeof Experiment>;

export const EXPERIMENT_FIELDS = Experiment.keyof().options;

export const Reporting = z.strictObject({
  goal: Name.optional().meta({ description: "The name of the event that counts as a conversion." }),
  campaign: Name.optional().meta({ description: "A name for reports, and for `utm_campaign`." }),
});

export function testHasVariants({ value, issues }: z.core.ParsePayload<Experiment>): void {
  if (value.test && !value.variants)
    issues.push({ code: "custom", input: value, path: ["test"], message: "needs variants to compare" });
}

export function dividesNothing({ value, issues }: z.core.ParsePayload<Experiment>): void {
  const message = "divides an audience, and this message is for one person. Use POST /notify";
  for (const field of EXPERIMENT_FIELDS)
    if (value[field] !== undefined) issues.push({ code: "custom", input: value, path: [field], message });
}

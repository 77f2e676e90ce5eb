import { z } from "zod";
import { nestsWithin, Wording } from "./content.ts";
import { Name } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";

export const Vars = z
  .looseObject({})
  .refine((vars) => nestsWithin(vars, LIMITS.dataDepth), {
    message: `must not nest deeper than ${LIMITS.dataDepth} levels`,
    abort: true,
  })
  .refine(
    (vars) => new Blob([JSON.stringify(vars)]).size <= LIMITS.varsBytes,
    refusal("PAYLOAD_TOO_LARGE", `must be at most ${LIMITS.varsBytes} bytes as JSON`),
  );
export type Vars = z.output<typeof Vars>;

/** Either of these makes a payload's text Liquid. */
export const Templating = z.strictObject({
  template: Name.optional().meta({
    description: "The label of a stored template. Fields given here win over its own.",
  }),
  vars: Vars.optional().meta({ description: "Values for the text, which is Liquid once this is given, even as `{}`." }),
});
export type Templating = z.output<typeof Templating>;

/** For a payload that can name a template. Check it with `wordedOrTemplated`. */
export const OptionalWording = Wording.partial();

/** It runs even where other fields are at fault, so that one response names them all. */
export const wordedOrTemplated: z.core.$ZodCheck<Partial<Wording> & Templating & { variants?: Partial<Wording>[] }> =
  z.superRefine(
    (payload, context) => {
      if (payload.template !== undefined) return;
      for (const field of ["title", "body"] as const) {
        const varied = Array.isArray(payload.variants) && payload.variants.every((variant) => variant?.[field]);
        if (payload[field] !== undefined || varied) continue;
        // Ahead of the rest, since the first issue gives the response its code.
        const place = context.issues.findIndex(({ path }) => path?.[0] !== "title");
        const issue = {
          code: "custom" as const,
          input: payload,
          path: [field],
          ...refusal("MISSING_FIELDS", "is required"),
        };
        context.issues.splice(place < 0 ? context.issues.length : place, 0, issue);
      }
    },
    { when: ({ value }) => typeof value === "object" && value !== null && !Array.isArray(value) },
  );

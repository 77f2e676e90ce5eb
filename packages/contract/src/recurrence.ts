import { z } from "zod";
import { nonEmptyListOf, TimeOfDay } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";
import { rruleProblem, spellRrule, WEEKDAYS, weekdaysOf } from "./rrule.ts";

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const Day = z
  .string()
  .overwrite((text) => {
    const typed = text.trim().toLowerCase();
    return typed.length >= 3 && DAY_NAMES.some((name) => name.startsWith(typed)) ? typed.slice(0, 3) : typed;
  })
  .pipe(z.enum(WEEKDAYS, `must be one of ${WEEKDAYS.join(", ")}`));

const LocalDate = z.iso
  .date("must be a date such as 2027-01-05")
  .refine((date) => date >= "1900" && date < "9000", "must be from the year 1900 to 8999");

const Rrule = z
  .string()
  .max(LIMITS.keyLength, { message: `must have at most ${LIMITS.keyLength} characters`, abort: true })
  .overwrite(spellRrule)
  .superRefine((rrule, context) => {
    const problem = rruleProblem(rrule);
    if (problem) context.addIssue(problem);
  });

/** What a rule can say beyond one time on some days of the week. A response has each only if it was given. */
export const Pattern = z.strictObject({
  times: nonEmptyListOf(TimeOfDay, LIMITS.timesPerDay)
    .overwrite((times) => [...new Set(times)].sort())
    .optional()
    .meta({ description: "In place of `time`." }),
  rrule: Rrule.optional().meta({
    description: "RFC 5545, daily or slower, in place of `days`. It needs `start`.",
    examples: ["FREQ=WEEKLY;INTERVAL=2;BYDAY=TH"],
  }),
  start: LocalDate.optional().meta({ description: "The first local date, from which `rrule` counts." }),
  until: LocalDate.optional().meta({ description: "The last local date, inclusive." }),
});
export type Pattern = z.output<typeof Pattern>;

/** Check it with `oneRecurrence`. */
export const RecurrenceInput = z.strictObject({
  time: TimeOfDay.optional().meta({ description: "Required, unless `times` is given." }),
  days: nonEmptyListOf(Day, 14)
    .overwrite((days) => WEEKDAYS.filter((day) => days.includes(day)))
    .optional()
    .meta({ description: "Default: every day." }),
  ...Pattern.shape,
});
export type RecurrenceInput = z.output<typeof RecurrenceInput>;

/** A response has `time` beside `times` and `days` beside `rrule`, and may be sent back as it is. */
function conflictIn({ time, times, days, rrule, start, until }: RecurrenceInput): [string, string] | undefined {
  if (time && times && time !== times[0])
    return ["times", "cannot be used with time, unless that is the first of them"];
  if (start && until && until < start) return ["until", "must not be before start"];
  if (!rrule) return undefined;
  if (!start) return ["start", "is required with rrule, which counts from it"];
  return days && String(days) !== String(weekdaysOf(rrule, start)) ? ["days", "cannot be used with rrule"] : undefined;
}

/** It runs even where other fields are at fault, so that one response names them all. */
export const oneRecurrence: z.core.$ZodCheck<RecurrenceInput> = z.superRefine(
  (input, context) => {
    if (input.time === undefined && input.times === undefined) {
      // Ahead of the rest, since the first issue gives the response its code.
      context.issues.unshift({ code: "custom", input, path: ["time"], ...refusal("MISSING_FIELDS", "is required") });
    }
    const [field, message] = (context.issues.length === 0 && conflictIn(input)) || [];
    if (field) context.addIssue({ code: "custom", path: [field], message });
  },
  { when: ({ value }) => typeof value === "object" && value !== null && !Array.isArray(value) },
);

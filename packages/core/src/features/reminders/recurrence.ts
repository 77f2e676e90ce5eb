import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { RecurrenceInput } from "@shirase/contract/recurrence";
import { WEEKDAYS, weekdaysOf } from "@shirase/contract/rrule";
import { firstDate } from "../../platform/local-time.ts";
import { endOf } from "../../platform/rule-dates.ts";
import type { ReminderRow } from "./schema.ts";

type Columns = Pick<ReminderRow, "time" | "days" | "pattern">;

export function toRecurrence({ time, days, times, rrule, start, until }: RecurrenceInput): Columns {
  return {
    time: (times?.[0] ?? time) as string,
    days: rrule && start ? weekdaysOf(rrule, start) : (days ?? [...WEEKDAYS]),
    pattern: times || start || until ? { times, rrule, start, until } : null,
  };
}

/** Refuses a rule that never occurs. One that has ended is fine, since an export can hold it. */
export function checkRecurrence(input: RecurrenceInput, path = ""): void {
  const { rrule, start, until } = input;
  if (!start) return;
  const refuse = (field: string, problem: string): Error => fieldError("INVALID_INPUT", path + field, problem);
  const rule = toRecurrence(input);
  let first: string | undefined;
  try {
    first = firstDate({ ...rule, pattern: { rrule, start } }, start);
  } catch (error) {
    throw refuse("rrule", `is not valid: ${(error as Error).message}`);
  }
  if (!first) throw refuse("rrule", `never occurs in the ${LIMITS.ruleYears} years from start`);
  if (until && first > until) throw refuse("until", `comes before the first occurrence, which would be on ${first}`);
  if (rrule && endOf(rrule, start) === null)
    throw refuse("rrule", `has a COUNT that takes over ${LIMITS.ruleYears} years. Use until instead`);
}

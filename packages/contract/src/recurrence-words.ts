import type { Pattern } from "./recurrence.ts";
import { rruleParts, type Weekday } from "./rrule.ts";

type Rule = Pattern & { time: string; days: readonly Weekday[] };

const UNITS: Record<string, string> = { DAILY: "day", WEEKLY: "week", MONTHLY: "month" };
const PLACES: Record<string, string> = { 1: "first", 2: "second", 3: "third", 4: "fourth", "-1": "last" };

function dayNames(days: readonly Weekday[]): string {
  return days.map((day) => day.charAt(0).toUpperCase() + day.slice(1)).join(", ");
}

/** Undefined for a rule that has no short wording. */
function describeRrule(rrule: string, { days, start = "" }: Rule): string | undefined {
  const { FREQ = "", INTERVAL = "1", BYDAY, BYMONTHDAY, ...rest } = rruleParts(rrule);
  const unit = UNITS[FREQ];
  if (!unit || Object.keys(rest).length > 0 || (BYDAY && BYMONTHDAY)) return undefined;
  const every = { 1: `Every ${unit}`, 2: `Every other ${unit}` }[INTERVAL] ?? `Every ${INTERVAL} ${unit}s`;
  if (FREQ === "DAILY") return BYDAY || BYMONTHDAY ? undefined : every;
  if (FREQ === "WEEKLY") return `${every} on ${dayNames(days)}`;
  if (BYDAY) {
    const place = PLACES[BYDAY.slice(0, -2)];
    return place && `${every} on the ${place} ${dayNames(days)}`;
  }
  if (BYMONTHDAY === "-1") return `${every} on its last day`;
  return BYMONTHDAY?.includes("-") ? undefined : `${every} on day ${BYMONTHDAY ?? Number(start.slice(8))}`;
}

function describeDays(rule: Rule): string {
  if (rule.rrule) return describeRrule(rule.rrule, rule) ?? rule.rrule;
  const named = dayNames(rule.days);
  return rule.days.length === 7 ? "Every day" : named === "Mon, Tue, Wed, Thu, Fri" ? "Weekdays" : named;
}

/** In English, such as `Every other week on Thu at 08:00 and 20:00, from 2027-03-11`. */
export function describeRecurrence(rule: Rule): string {
  const { time, times = [time], start, until } = rule;
  const span = [start && `from ${start}`, until && `until ${until}`].filter(Boolean).join(" ");
  return `${describeDays(rule)} at ${new Intl.ListFormat("en-GB").format(times)}${span && `, ${span}`}`;
}

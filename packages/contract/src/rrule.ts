import { LIMITS } from "./limits.ts";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
export type Weekday = (typeof WEEKDAYS)[number];

const DAY = "(MO|TU|WE|TH|FR|SA|SU)";

function numbers(most: number, signed = true): (value: string) => boolean {
  const form = signed ? /^[+-]?\d{1,4}$/ : /^\d{1,4}$/;
  const isValid = (item: string): boolean => form.test(item) && Number(item) !== 0 && Math.abs(Number(item)) <= most;
  return (value) => value.split(",").every(isValid);
}

const single = (most: number) => (value: string) => !value.includes(",") && numbers(most, false)(value);

/** RFC 5545 section 3.3.10, without the parts that name a time of day. */
const PARTS: Record<string, [isValid: (value: string) => boolean, expected: string]> = {
  FREQ: [
    (value) => /^(DAILY|WEEKLY|MONTHLY|YEARLY)$/.test(value),
    "DAILY, WEEKLY, MONTHLY or YEARLY. For more, use times",
  ],
  INTERVAL: [single(1000), "from 1 to 1000"],
  COUNT: [single(LIMITS.ruleCount), `from 1 to ${LIMITS.ruleCount}`],
  UNTIL: [(value) => /^\d{4}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(T\d{6}Z?)?$/.test(value), "a date such as 20271231"],
  BYDAY: [
    (value) => value.split(",").every((item) => new RegExp(`^([+-]?([1-9]|[1-4]\\d|5[0-3]))?${DAY}$`).test(item)),
    "days such as MO,TH or -1FR",
  ],
  BYMONTHDAY: [numbers(31), "from 1 to 31, or from -31 to -1"],
  BYYEARDAY: [numbers(366), "from 1 to 366, or from -366 to -1"],
  BYWEEKNO: [numbers(53), "from 1 to 53, or from -53 to -1"],
  BYMONTH: [numbers(12, false), "from 1 to 12"],
  BYSETPOS: [numbers(366), "from 1 to 366, or from -366 to -1"],
  WKST: [(value) => new RegExp(`^${DAY}$`).test(value), "a day such as MO"],
};

/** Calendars write the property's name before it, and people write in any case. */
export function spellRrule(text: string): string {
  return text
    .toUpperCase()
    .replace(/\s/g, "")
    .replace(/^RRULE:/, "")
    .replace(/;$/, "");
}

function pairsOf(rrule: string): [name: string, value: string][] {
  return rrule.split(";").map((part) => {
    const [name = "", ...value] = part.split("=");
    return [name, value.join("=")];
  });
}

export function rruleParts(rrule: string): Record<string, string | undefined> {
  return Object.fromEntries(pairsOf(rrule));
}

export function rruleProblem(rrule: string): string | undefined {
  const pairs = pairsOf(rrule);
  const parts = rruleParts(rrule);
  if (rrule.includes("DTSTART")) return "must not hold DTSTART. Give that date as start";
  if (!parts.FREQ) return "must be an RFC 5545 rule such as FREQ=WEEKLY;INTERVAL=2;BYDAY=TH";
  for (const [name, value] of pairs) {
    if (/^BY(HOUR|MINUTE|SECOND)$/.test(name)) return `must not hold ${name}. Give the time of day as time or times`;
    const part = Object.hasOwn(PARTS, name) ? PARTS[name] : undefined;
    if (!part) return `has a part that is not known. It can have ${Object.keys(PARTS).join(", ")}`;
    if (!part[0](value)) return `has a wrong ${name}: it must be ${part[1]}`;
  }
  if (Object.keys(parts).length < pairs.length) return "must name each part once";
  return parts.COUNT && parts.UNTIL ? "must not have both COUNT and UNTIL" : undefined;
}

export function weekdayOf(date: string): Weekday {
  return WEEKDAYS[(new Date(date).getUTCDay() + 6) % 7] as Weekday;
}

/** The days of the week that a rule can fall on. */
export function weekdaysOf(rrule: string, start: string): Weekday[] {
  const { FREQ, BYDAY } = rruleParts(rrule);
  if (BYDAY) return WEEKDAYS.filter((day) => BYDAY.includes(day.slice(0, 2).toUpperCase()));
  return FREQ === "WEEKLY" ? [weekdayOf(start)] : [...WEEKDAYS];
}

import type { Weekday } from "./rrule.ts";

/* The choices that a form offers in plain words, and the rule that each stands for. It imports no code, for the browser's sake. */

/** `other` is any rule that the rest cannot say. */
export type Repeat = "weekly" | "days" | "weeks" | "monthly" | "lastDay" | "other";

export interface RepeatChoice {
  repeat: Repeat;
  /** For `days` and `weeks`: how many. */
  every: string;
  days: Weekday[];
  start: string;
  rrule?: string;
}

interface Calendar {
  days?: Weekday[];
  rrule?: string;
  start?: string;
}

const FORMS: [Repeat, RegExp][] = [
  ["days", /^FREQ=DAILY;INTERVAL=(\d+)$/],
  ["weeks", /^FREQ=WEEKLY;INTERVAL=(\d+)(;BYDAY=[A-Z,]+)?$/],
  ["monthly", /^FREQ=MONTHLY$/],
  ["lastDay", /^FREQ=MONTHLY;BYMONTHDAY=-1$/],
];

export function toChoice({ days, rrule, start = "" }: Calendar & { days: Weekday[] }): RepeatChoice {
  const [repeat = rrule ? "other" : "weekly", form] = FORMS.find(([, each]) => each.test(rrule ?? "")) ?? [];
  return { repeat, every: form?.exec(rrule ?? "")?.[1] ?? "2", days, start, rrule };
}

export function toCalendar({ repeat, every, days, start, rrule }: RepeatChoice): Calendar {
  const byDay = days.map((day) => day.slice(0, 2).toUpperCase());
  return {
    days: repeat === "weekly" || repeat === "weeks" ? days : undefined,
    rrule: {
      weekly: undefined,
      days: `FREQ=DAILY;INTERVAL=${every}`,
      weeks: `FREQ=WEEKLY;INTERVAL=${every}${byDay.length > 0 ? `;BYDAY=${byDay}` : ""}`,
      monthly: "FREQ=MONTHLY",
      lastDay: "FREQ=MONTHLY;BYMONTHDAY=-1",
      other: rrule,
    }[repeat],
    start: start || undefined,
  };
}

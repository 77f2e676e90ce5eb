import { z } from "zod";
import { Content } from "./content.ts";
import { Instant, Name, nonEmptyListOf, TimeOfDay, Timestamp, TimeZone } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Narrowing, StoredTo, To, Transport } from "./notify.ts";
import { OptionalWording, Templating, wordedOrTemplated } from "./templating.ts";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
export type Weekday = (typeof WEEKDAYS)[number];

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const Day = z
  .string()
  .overwrite((text) => {
    const typed = text.trim().toLowerCase();
    return typed.length >= 3 && DAY_NAMES.some((name) => name.startsWith(typed)) ? typed.slice(0, 3) : typed;
  })
  .pipe(z.enum(WEEKDAYS, `must be one of ${WEEKDAYS.join(", ")}`));

const Recurrence = z.strictObject({
  time: TimeOfDay,
  days: nonEmptyListOf(Day, 14)
    .overwrite((days) => WEEKDAYS.filter((day) => days.includes(day)))
    .optional()
    .meta({ description: "Default: every day." }),
});

const RulePayload = Content.extend({ urgency: Transport.shape.urgency, ...Templating.shape });

export const ReminderInput = Recurrence.extend({
  timezone: TimeZone.nullish().meta({ description: "Default: the user's, else the device's, else the app's." }),
  enabled: z.boolean().optional().meta({ description: "False pauses it. True at first; left out, it is kept." }),
  category: Name.nullish(),
  bypassQuietHours: z.boolean().optional(),
  grace: z.int().min(1).max(86_400).optional().meta({ description: "Seconds it may be late. Default: an hour." }),
  payload: RulePayload.extend(OptionalWording.shape).check(wordedOrTemplated),
});
export type ReminderInput = z.output<typeof ReminderInput>;

/** What a user may set for themself. Liquid would show them their attributes, which are the customer's secret. */
export const OwnReminderInput = ReminderInput.extend({ payload: RulePayload.omit({ template: true, vars: true }) });

export const LabelledReminder = ReminderInput.extend({ label: Name });
export type LabelledReminder = z.output<typeof LabelledReminder>;

export const EnabledInput = z.strictObject({ enabled: z.boolean() });
export type EnabledInput = z.output<typeof EnabledInput>;

export const SkipInput = z.strictObject({
  date: z
    .string()
    .refine(
      (date) => date === "today" || z.iso.date().safeParse(date).success,
      'must be a date such as 2027-01-05, or "today"',
    )
    .optional()
    .meta({ description: "A local date, or `today`. Default: the day of the next occurrence.", examples: ["today"] }),
});
export type SkipInput = z.output<typeof SkipInput>;

/** What reminders and schedules share, and what an export holds of them. */
export const RuleFields = z.object({
  label: z.string(),
  time: z.string(),
  days: z.array(z.enum(WEEKDAYS)),
  timezone: z.string().nullable(),
  enabled: z.boolean(),
  category: z.string().nullable(),
  bypassQuietHours: z.boolean(),
  grace: z.int(),
  payload: RulePayload,
});
export type RuleFields = z.output<typeof RuleFields>;

const NextAt = Timestamp.nullable().meta({ description: "When it next goes out. Null while it is paused." });

export const Reminder = RuleFields.extend({
  nextAt: NextAt,
  nextDate: z.string().nullable().meta({ description: "The local date of `nextAt`." }),
  skippedDates: z.array(z.string()).meta({ description: "The local dates to come on which it is skipped." }),
  warnings: z.array(z.string()).meta({ description: "Such as that it falls in the user's quiet hours." }),
});
export type Reminder = z.output<typeof Reminder>;

export const ScheduleInput = ReminderInput.extend({ to: To.optional(), ...Narrowing.shape });
export type ScheduleInput = z.output<typeof ScheduleInput>;

/** Where each recipient's zone counts, `nextAt` is the earliest time among the audience's zones. */
export const Schedule = RuleFields.extend({ nextAt: NextAt, to: StoredTo.optional(), ...Narrowing.shape });
export type Schedule = z.output<typeof Schedule>;

export const PreviewInput = Recurrence.extend({
  timezone: TimeZone,
  from: Instant.refine((from) => from < "9000", "must be before the year 9000").optional(),
  count: z.int().min(1).max(LIMITS.pageSize).default(5),
});
export type PreviewInput = z.output<typeof PreviewInput>;

export const Preview = z.object({ occurrences: z.array(Timestamp) });
export type Preview = z.output<typeof Preview>;

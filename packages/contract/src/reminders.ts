import { z } from "zod";
import { Action, byLocale, Content, Translation } from "./content.ts";
import { Instant, listOf, Name, Timestamp, TimeZone } from "./fields.ts";
import { Filter } from "./filters.ts";
import { LIMITS } from "./limits.ts";
import { Narrowing, StoredTo, To, Transport } from "./notify.ts";
import { oneRecurrence, Pattern, RecurrenceInput } from "./recurrence.ts";
import { WEEKDAYS } from "./rrule.ts";
import { OptionalWording, Templating, wordedOrTemplated } from "./templating.ts";

export { WEEKDAYS, type Weekday } from "./rrule.ts";

const SnoozeSeconds = z.int().min(1).max(LIMITS.snoozeSeconds);

const Buttons = listOf(
  Action.extend({
    seconds: SnoozeSeconds.optional().meta({ description: "With the action `snooze`, in a reminder: how long." }),
  }).refine(({ action, seconds }) => seconds === undefined || action === "snooze", {
    path: ["seconds"],
    message: 'needs the action "snooze"',
  }),
  LIMITS.actions,
).refine(
  (buttons) =>
    buttons.every(({ seconds }) => !seconds) || buttons.filter(({ action }) => action === "snooze").length < 2,
  "must have one snooze button at most",
);

const RulePayload = Content.extend({
  actions: Buttons.optional(),
  locales: byLocale(Translation.extend({ actions: Buttons.optional() })).optional(),
  urgency: Transport.shape.urgency,
  ...Templating.shape,
});

const RuleInput = RecurrenceInput.extend({
  timezone: TimeZone.nullish().meta({ description: "Default: the user's, else the device's, else the app's." }),
  enabled: z.boolean().optional().meta({ description: "False pauses it. True at first; left out, it is kept." }),
  category: Name.nullish(),
  bypassQuietHours: z.boolean().optional(),
  grace: z.int().min(1).max(86_400).optional().meta({ description: "Seconds it may be late. Default: an hour." }),
  payload: RulePayload.extend(OptionalWording.shape).check(wordedOrTemplated),
});

const ReminderFields = RuleInput.extend({
  inbox: z.boolean().optional().meta({ description: "Also store each occurrence in the user's inbox." }),
  unless: Filter.optional().meta({ description: "An occurrence is dropped if the user matches this when it is due." }),
});

export const ReminderInput = ReminderFields.check(oneRecurrence);
export type ReminderInput = z.output<typeof ReminderInput>;

/** What a user may set for themself. Liquid or `unless` would show them their attributes, which are the customer's secret. */
export const OwnReminderInput = ReminderFields.omit({ unless: true })
  .extend({ payload: RulePayload.omit({ template: true, vars: true }) })
  .check(oneRecurrence);

export const LabelledReminder = ReminderFields.extend({ label: Name }).check(oneRecurrence);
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
  days: z.array(z.enum(WEEKDAYS)).meta({ description: "With `rrule`, the days of the week that it can fall on." }),
  ...Pattern.shape,
  timezone: z.string().nullable(),
  enabled: z.boolean(),
  category: z.string().nullable(),
  bypassQuietHours: z.boolean(),
  grace: z.int(),
  payload: RulePayload,
  inbox: ReminderFields.shape.inbox,
  unless: ReminderFields.shape.unless,
});
export type RuleFields = z.output<typeof RuleFields>;

const NextAt = Timestamp.nullable().meta({
  description: "When it next goes out. Null while it is paused, and once it has ended.",
});

export const Reminder = RuleFields.extend({
  nextAt: NextAt,
  nextDate: z.string().nullable().meta({ description: "The local date of `nextAt`." }),
  skippedDates: z
    .array(z.string())
    .meta({ description: "The local dates to come on which it is skipped, with the time if only one of `times` is." }),
  warnings: z.array(z.string()).meta({ description: "Such as that it falls in the user's quiet hours." }),
});
export type Reminder = z.output<typeof Reminder>;

export const SnoozeInput = z.strictObject({ seconds: SnoozeSeconds });
export type SnoozeInput = z.output<typeof SnoozeInput>;

export const Snoozed = Reminder.extend({ snoozedUntil: Timestamp });
export type Snoozed = z.output<typeof Snoozed>;

export const ScheduleInput = RuleInput.extend({ to: To.optional(), ...Narrowing.shape }).check(oneRecurrence);
export type ScheduleInput = z.output<typeof ScheduleInput>;

/** Where each recipient's zone counts, `nextAt` is the earliest time among the audience's zones. */
export const Schedule = RuleFields.omit({ inbox: true, unless: true }).extend({
  nextAt: NextAt,
  to: StoredTo.optional(),
  ...Narrowing.shape,
});
export type Schedule = z.output<typeof Schedule>;

export const PreviewInput = RecurrenceInput.extend({
  timezone: TimeZone,
  from: Instant.refine((from) => from < "9000", "must be before the year 9000").optional(),
  count: z.int().min(1).max(LIMITS.pageSize).default(5),
}).check(oneRecurrence);
export type PreviewInput = z.output<typeof PreviewInput>;

export const Preview = z.object({ occurrences: z.array(Timestamp) });
export type Preview = z.output<typeof Preview>;

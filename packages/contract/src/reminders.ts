import { z } from "zod";
import { Content } from "./content.ts";
import { Instant, Name, nonEmptyListOf, TimeOfDay, Timestamp, TimeZone } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Narrowing, To, Transport } from "./notify.ts";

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

export const ReminderInput = Recurrence.extend({
  timezone: TimeZone.nullish().meta({ description: "Default: the user's, else the device's, else the app's." }),
  category: Name.nullish(),
  bypassQuietHours: z.boolean().optional(),
  grace: z.int().min(1).max(86_400).optional().meta({ description: "Seconds it may be late. Default: an hour." }),
  payload: Content.extend({ urgency: Transport.shape.urgency }),
});
export type ReminderInput = z.output<typeof ReminderInput>;

export const LabelledReminder = ReminderInput.extend({ label: Name });
export type LabelledReminder = z.output<typeof LabelledReminder>;

export const Reminder = z.object({
  label: z.string(),
  time: z.string(),
  days: z.array(z.enum(WEEKDAYS)),
  timezone: z.string().nullable(),
  category: z.string().nullable(),
  bypassQuietHours: z.boolean(),
  grace: z.int(),
  payload: ReminderInput.shape.payload,
  nextAt: Timestamp,
});
export type Reminder = z.output<typeof Reminder>;

export const ScheduleInput = ReminderInput.extend({ to: To.optional(), ...Narrowing.shape });
export type ScheduleInput = z.output<typeof ScheduleInput>;

/** Its `nextAt` is in its own zone or, where each recipient's counts, in the app's. */
export const Schedule = Reminder.extend({ to: To.optional(), ...Narrowing.shape });
export type Schedule = z.output<typeof Schedule>;

export const PreviewInput = Recurrence.extend({
  timezone: TimeZone,
  from: Instant.refine((from) => from < "9000", "must be before the year 9000").optional(),
  count: z.int().min(1).max(LIMITS.pageSize).default(5),
});
export type PreviewInput = z.output<typeof PreviewInput>;

export const Preview = z.object({ occurrences: z.array(Timestamp) });
export type Preview = z.output<typeof Preview>;

import { z } from "zod";
import { AttributeChange, Attributes, tagChanges } from "./attributes.ts";
import { Labels, Locale, listOf, PageQuery, Timestamp, TimeZone, UserId } from "./fields.ts";
import { ImportRows } from "./imports.ts";
import { LIMITS } from "./limits.ts";
import { Preferences } from "./preferences.ts";
import { LabelledReminder } from "./reminders.ts";

/** What is left out is kept, and `null` clears. Only a secret key may set tags and attributes. */
export const UserInput = z.strictObject({
  timezone: TimeZone.nullish(),
  locale: Locale.nullish(),
  tags: Labels.optional(),
  ...tagChanges,
  attributes: AttributeChange.optional(),
  preferences: Preferences.optional(),
  create: z.boolean().optional().meta({ description: "With `false`, an unknown user is a 404. Default: true." }),
});
export type UserInput = z.output<typeof UserInput>;

export const User = z.object({
  id: z.string(),
  timezone: z.string().nullable(),
  deviceTimezone: z
    .string()
    .nullable()
    .meta({ description: "What their devices last reported. It counts where `timezone` is null." }),
  locale: z.string().nullable(),
  tags: z.array(z.string()),
  attributes: Attributes.optional().meta({ description: "Left out under `/me`." }),
  preferences: Preferences,
  createdAt: Timestamp,
});
export type User = z.output<typeof User>;

export const UserQuery = PageQuery.extend({
  search: UserId.optional().meta({ description: "The beginning of a user id." }),
});
export type UserQuery = z.output<typeof UserQuery>;

/** A row names its user as `id` or as `userId`. */
export const UserImportRow = UserInput.omit({ create: true }).extend({
  id: UserId.optional(),
  userId: UserId.optional(),
  reminders: listOf(LabelledReminder, LIMITS.remindersPerUser).optional(),
  deviceTimezone: TimeZone.nullish().meta({ description: "What their devices last reported. It only fills in." }),
  deviceLocale: Locale.nullish(),
  createdAt: Timestamp.optional(),
});
export type UserImportRow = z.output<typeof UserImportRow>;

export const UserImport = z.strictObject({ users: ImportRows, dryRun: z.boolean().optional() });

import { z } from "zod";
import { Attributes } from "./attributes.ts";
import { Timestamp } from "./fields.ts";
import { RuleFields } from "./reminders.ts";
import { Subscription } from "./subscriptions.ts";
import { User } from "./users.ts";

/** A row as `POST /subscriptions/import` takes it. */
export const ExportedSubscription = Subscription.pick({
  status: true,
  inactiveReason: true,
  userId: true,
  tags: true,
  topics: true,
  timezone: true,
  locale: true,
  browserLocale: true,
  preferences: true,
  format: true,
}).extend({
  endpoint: z.string().optional(),
  p256dh: z.string().optional(),
  auth: z.string().optional(),
  vapidPublicKey: z.string().optional(),
  expoToken: z.string().optional(),
  deviceId: z.string().optional(),
  attributes: Attributes.optional(),
  country: z.string().optional(),
  lastSeenAt: Timestamp.optional(),
  lastClickedAt: Timestamp.optional(),
  createdAt: Timestamp,
});
export type ExportedSubscription = z.output<typeof ExportedSubscription>;

/** A row as `POST /users/import` takes it. */
export const ExportedUser = User.omit({ id: true }).extend({
  userId: z.string(),
  deviceTimezone: z.string().optional(),
  deviceLocale: z.string().optional(),
  reminders: z.array(RuleFields),
});
export type ExportedUser = z.output<typeof ExportedUser>;

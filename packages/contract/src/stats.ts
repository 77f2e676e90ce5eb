import { z } from "zod";
import { Reason } from "./notifications.ts";

import { PUSH_SERVICES } from "./subscriptions.ts";

const Meter = z.object({ used: z.int(), limit: z.int().nullable() });

/** A team's use of its plan, over all its apps. */
export const Usage = z.object({
  plan: z.string(),
  month: z.string(),
  apps: Meter,
  subscribers: Meter,
  sends: Meter,
  inboxEntries: Meter,
  events: Meter,
  storage: Meter.meta({ description: "In bytes: what is stored and no send pays for." }),
});
export type Usage = z.output<typeof Usage>;

export const Stats = z.object({
  activeSubscribers: z.int(),
  totalSent: z.int(),
  totalFailed: z.int(),
  monthlySent: z.int().meta({ description: "Sends charged to the team this month (UTC), those under way included." }),
  services: z.array(z.object({ service: z.enum(PUSH_SERVICES), subscribers: z.int() })),
  usage: Usage,
});
export type Stats = z.output<typeof Stats>;

export const DailyQuery = z.object({ days: z.coerce.number<number>().int().min(1).max(366).default(30) });

export const DailyStats = z.object({
  data: z.array(
    z.object({
      date: z.iso.date(),
      subscribers: z.int().meta({ description: "Active at the end of the day (UTC)." }),
      sent: z.int(),
      failed: z.int(),
      gone: z.int(),
      skipped: z.int(),
      missed: z.int(),
      displayed: z.int(),
      clicked: z.int(),
    }),
  ),
  nextCursor: z.null(),
  reasons: z
    .array(
      z.object({ outcome: z.string(), code: Reason, reason: z.string(), fix: z.string().nullable(), count: z.int() }),
    )
    .meta({ description: "Why deliveries did not end as sent in these days, most frequent first." }),
});
export type DailyStats = z.output<typeof DailyStats>;

export const Health = z.object({
  status: z.literal("ok"),
  cronAt: z.iso.datetime().nullable().meta({ description: "When cron last ran." }),
  stalled: z.boolean().meta({ description: "Whether some work is overdue although the sweeper has woken it." }),
  fullDatabases: z.array(z.int()).meta({ description: "The databases that are nearly full, and refuse new data." }),
});
export type Health = z.output<typeof Health>;

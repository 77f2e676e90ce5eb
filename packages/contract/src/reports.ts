import { z } from "zod";
import { Instant, Name, Timestamp } from "./fields.ts";
import { PUSH_SERVICES } from "./subscriptions.ts";

export const Conversions = z.object({
  count: z.int(),
  value: z.record(z.string(), z.number()).meta({ description: "By currency. Currencies are never added together." }),
});
export type Conversions = z.output<typeof Conversions>;

/** What people did with one notification. */
export const Reactions = z.object({
  conversions: Conversions,
  buttons: z
    .array(z.object({ action: z.string(), clicked: z.int() }))
    .meta({ description: "Those of the clicks that were on a button, most pressed first." }),
});
export type Reactions = z.output<typeof Reactions>;

export const DIMENSIONS = ["campaign", "category", "label"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const IsoDate = z.iso.date();

/** A whole time is taken for its day. */
const Day = z
  .string()
  .overwrite((text) => IsoDate.safeParse(text).data ?? Instant.safeParse(text).data?.slice(0, 10) ?? "")
  .min(1, "must be a date such as 2027-01-05")
  .meta({ format: "date" });

export const ReportQuery = z.object({
  from: Day.optional().meta({ description: "The first day (UTC). Default: 29 days before `to`." }),
  to: Day.optional().meta({ description: "The last day (UTC). Default: today." }),
  by: z
    .enum(DIMENSIONS)
    .default("campaign")
    .meta({ description: "A `label` names a reminder, schedule, feed or journey." }),
  key: Name.optional().meta({ description: "Narrows `days` and `total` to one row of `data`." }),
});
export type ReportQuery = z.output<typeof ReportQuery>;

export const Results = z.object({ sent: z.int(), clicked: z.int(), conversions: Conversions });
export type Results = z.output<typeof Results>;

export const Report = z.object({
  from: IsoDate,
  to: IsoDate,
  by: z.enum(DIMENSIONS),
  data: z
    .array(
      Results.extend({
        key: z.string().nullable().meta({ description: "Null for the rest, where there are too many." }),
      }),
    )
    .meta({ description: "Most sent first. Clicks and conversions count on the day of their push." }),
  total: Results.meta({ description: "Of all the app's pushes, also those that are in no row." }),
  days: z.array(Results.extend({ date: IsoDate })).meta({ description: "`total` on each day that had a push." }),
});
export type Report = z.output<typeof Report>;

export const AudienceHealth = z.object({
  sends: z
    .array(
      z.object({
        id: z.string(),
        title: z.string().nullable(),
        sentAt: Timestamp,
        sent: z.int(),
        clicked: z.int(),
        unsubscribed: z.int().meta({ description: "Devices that unsubscribed before the next of these sends." }),
        gone: z
          .int()
          .nullable()
          .meta({ description: "Devices that the next of them found gone. Null for the latest." }),
      }),
    )
    .meta({ description: "The latest sends to more than one person, newest first." }),
  weeks: z
    .array(z.object({ from: IsoDate, sent: z.int(), clicked: z.int(), subscribers: z.int() }))
    .meta({ description: "The last weeks, of which the last ends today. `subscribers` is each one's most." }),
  throttled: z
    .array(z.object({ service: z.enum(PUSH_SERVICES), until: Timestamp }))
    .meta({ description: "The push services that have told the app to slow down within the last day." }),
});
export type AudienceHealth = z.output<typeof AudienceHealth>;

export const WeeklyReport = z.object({
  enabled: z.boolean(),
  nextAt: Timestamp.nullable(),
  canSend: z.boolean().meta({ description: "False where this service has no e-mail set up." }),
});
export type WeeklyReport = z.output<typeof WeeklyReport>;

export const WeeklyReportInput = z.strictObject({ enabled: z.boolean() });

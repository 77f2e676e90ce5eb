import { z } from "zod";
import { Name, PageQuery, pageOf, Timestamp, UserId } from "./fields.ts";
import { JourneyRun } from "./journeys.ts";
import { Delivery, NOTIFICATION_KINDS, Outcome, Reason } from "./notifications.ts";
import { Preferences } from "./preferences.ts";

/** `no_push`: there is no delivery, and there will be none. `inbox_only`: the same, but it is in their inbox. */
export const TraceOutcome = z.enum([...Outcome.options, "scheduled", "inbox_only", "no_push"]);
export type TraceOutcome = z.output<typeof TraceOutcome>;

/** Why a notification has no delivery for someone, where no reason of a delivery says it. */
export const TRACE_REASONS = {
  scheduled: { text: "Its time has not come for them yet" },
  not_addressed: { text: "It was addressed to others" },
  excepted: { text: "They are in its exceptUserIds" },
  not_in_audience: { text: "Their tags and topics are outside its audience" },
  other_language: { text: "Their language is not in its onlyLocales" },
  event_repeated: { text: "They had already had its eventKey", fix: "To send it again, use a new eventKey." },
  time_passed: { text: "That day's time had passed in their zone when the schedule was saved" },
  earlier_run: { text: "They were in that day's earlier run, from before the schedule was changed" },
  not_pushed: { text: "It was sent with push: false, which only stores an entry in a user's inbox" },
  subscribed_later: { text: "They subscribed after it was sent" },
  no_device: {
    text: "They had no active device",
    fix: "They have to allow notifications while logged in to your site.",
  },
  changed_since: {
    text: "They fit its audience now, and did not when it went out",
    fix: "Their tags, topics, attributes, events, language, zone, login or subscription must have changed since. No history of those is kept.",
  },
} as const satisfies Record<string, { text: string; fix?: string }>;

export type TraceReason = keyof typeof TRACE_REASONS;

export const TraceQuery = PageQuery.extend({
  userId: UserId.optional().meta({ description: "Give either this or `subscriptionId`." }),
  subscriptionId: Name.optional(),
  notificationId: Name.optional().meta({ description: "Only this one, even if it was addressed to others." }),
});
export type TraceQuery = z.output<typeof TraceQuery>;

/** One message, as one user or device saw it. A bulk or a minute of reminders can hold several for them. */
export const TraceItem = z.object({
  notificationId: z.string(),
  kind: z.enum(NOTIFICATION_KINDS),
  title: z.string().nullable().meta({ description: "Null if the text was for others, or was not kept." }),
  audience: z.string().meta({ description: "Who it is for, in words." }),
  sendAt: Timestamp.meta({ description: "When it was or will be due for them." }),
  outcome: TraceOutcome.meta({ description: "With several deliveries, that of the one that came furthest." }),
  code: z.enum([...Reason.options, ...(Object.keys(TRACE_REASONS) as TraceReason[])]),
  reason: z.string(),
  fix: z.string().nullable(),
  inferred: z.boolean().meta({ description: "True if the reason rests on how things are now, and not on a record." }),
  inbox: z.boolean().meta({ description: "Whether an entry is stored in their inbox." }),
  deliveries: z.array(Delivery),
});
export type TraceItem = z.output<typeof TraceItem>;

/** Something that holds pushes back now. */
export const Obstacle = z.object({
  code: z.enum([
    "unknown_user",
    "no_device",
    "device_inactive",
    "paused",
    "quiet_hours",
    "category_off",
    "team_suspended",
  ]),
  reason: z.string(),
  fix: z.string().nullable(),
  subscriptionId: z.string().nullable().meta({ description: "Null unless it holds on this one device only." }),
  preferences: Preferences.optional().meta({ description: "The choice behind it." }),
});
export type Obstacle = z.output<typeof Obstacle>;

export const Trace = pageOf(TraceItem).extend({
  obstacles: z.array(Obstacle),
  journeys: z.array(JourneyRun).meta({ description: "Their latest runs: where each stands, or why it ended." }),
});
export type Trace = z.output<typeof Trace>;

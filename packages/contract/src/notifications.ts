import { z } from "zod";
import { Actor } from "./audit.ts";
import { Content } from "./content.ts";
import { Variants } from "./experiments.ts";
import { Instant, identifier, LocalDateTime, Name, PageQuery, Timestamp, UserId } from "./fields.ts";
import { REASONS, type ReasonCode } from "./reasons.ts";
import { Templating } from "./templating.ts";

export const FINAL_OUTCOMES = ["sent", "failed", "gone", "skipped", "missed"] as const;
export type FinalOutcome = (typeof FINAL_OUTCOMES)[number];

export const Outcome = z.enum(["pending", ...FINAL_OUTCOMES]);
export type Outcome = z.output<typeof Outcome>;

export const NotificationStatus = z.enum(["scheduled", "queued", "sending", "done", "canceled"]);
export type NotificationStatus = z.output<typeof NotificationStatus>;

/** A `bulk` holds personal sends, a `reminder` all of an app's reminders of one minute, a `schedule` one day's run. */
export const NOTIFICATION_KINDS = ["send", "bulk", "reminder", "schedule", "feed", "journey"] as const;

export const Reason = z.enum(Object.keys(REASONS) as ReasonCode[]);

export const Counts = z.object({
  targeted: z.int(),
  pending: z.int(),
  sent: z.int(),
  failed: z.int(),
  gone: z.int(),
  skipped: z.int(),
  missed: z.int(),
  displayed: z.int(),
  clicked: z.int(),
});
export type Counts = z.output<typeof Counts>;

export const Notification = z.object({
  id: z.string(),
  kind: z.enum(NOTIFICATION_KINDS),
  status: NotificationStatus,
  campaign: z.string().nullable(),
  changeable: z.boolean().meta({ description: "Whether PATCH can still change it." }),
  counts: Counts,
  title: z.string().nullable().meta({ description: "Null where each recipient has a text of their own." }),
  body: z.string().nullable(),
  url: z.string().nullable(),
  audience: z.string().meta({ description: "Who it is for, in words." }),
  sentBy: Actor.nullable().meta({
    description:
      "The key or member. For the system, the id says what made it. Null if that was not recorded. Only a member who reads one notification gets the name or address.",
  }),
  inbox: z.object({ stored: z.int(), overLimit: z.int() }),
  sendAt: Timestamp.nullable(),
  localTime: z.string().nullable(),
  createdAt: Timestamp,
  finishedAt: Timestamp.nullable(),
});
export type Notification = z.output<typeof Notification>;

export const Canceled = Notification.extend({
  previousStatus: NotificationStatus.meta({
    description: "Where it stood when this request came. From sending on, pushes had already left.",
  }),
});
export type Canceled = z.output<typeof Canceled>;

const DayOrInstant = z.union([z.iso.date(), Instant], "must be a date such as 2027-01-05, or an ISO 8601 time");

export const NotificationQuery = PageQuery.extend({
  status: NotificationStatus.optional(),
  kind: z.enum(NOTIFICATION_KINDS).optional(),
  search: identifier(200).optional().meta({
    description:
      "Words of its title, body, variants or campaign, or its id. A page can be short and still have a cursor.",
  }),
  campaign: Name.optional(),
  from: DayOrInstant.optional().meta({ description: "Created on or after this date (UTC) or ISO 8601 time." }),
  to: DayOrInstant.optional().meta({ description: "Created on or before it." }),
});
export type NotificationQuery = z.output<typeof NotificationQuery>;

/** A change to a notification that is still `changeable`. */
export const NotificationChange = Content.partial()
  .extend({
    ...Templating.shape,
    variants: Variants.optional(),
    sendAt: Instant.optional(),
    localTime: LocalDateTime.optional(),
  })
  .refine((change) => !(change.sendAt && change.localTime), {
    path: ["localTime"],
    message: "cannot be used with sendAt",
  });
export type NotificationChange = z.output<typeof NotificationChange>;

export const Delivery = z.object({
  subscriptionId: z.string(),
  userId: z.string().nullable(),
  outcome: Outcome,
  code: Reason,
  reason: z.string().meta({ description: "In plain words, followed by the push service's own." }),
  fix: z.string().nullable(),
  httpStatus: z.int().nullable(),
  attempts: z.int(),
  nextAttemptAt: Timestamp.nullable(),
  variant: z.string().optional().meta({ description: "The name of the variant that it carries." }),
  displayed: z.boolean(),
  clicked: z.boolean(),
});
export type Delivery = z.output<typeof Delivery>;

export const DeliveryQuery = PageQuery.extend({
  outcome: Outcome.optional(),
  subscriptionId: Name.optional(),
  userId: UserId.optional(),
});
export type DeliveryQuery = z.output<typeof DeliveryQuery>;

export const SkipReasons = z.object({
  data: z.array(Delivery.pick({ code: true, reason: true, fix: true }).extend({ count: z.int() })),
  sampled: z.boolean().meta({ description: "Whether the counts are estimated from a part of a large send." }),
});
export type SkipReasons = z.output<typeof SkipReasons>;

/** A delivery as seen from its device or user. */
export const TracedDelivery = Delivery.extend({ notificationId: z.string(), title: z.string(), createdAt: Timestamp });
export type TracedDelivery = z.output<typeof TracedDelivery>;

/** What an end user sees of their own. A title could be that of an entry whose resource has been revoked. */
export const OwnDelivery = TracedDelivery.omit({ title: true, variant: true });
export type OwnDelivery = z.output<typeof OwnDelivery>;

export const DeadLetter = z.object({
  id: z.string(),
  notificationId: z.string(),
  kind: Notification.shape.kind,
  title: Notification.shape.title,
  recipients: z.int(),
  reason: z.string().meta({ description: "The most common of its causes." }),
  causes: z.array(z.object({ reason: z.string(), recipients: z.int() })),
  createdAt: Timestamp,
});
export type DeadLetter = z.output<typeof DeadLetter>;

const Queued = z.int().meta({ description: "The deliveries that can still go out. The rest end missed or skipped." });

export const Replayed = z.object({ id: z.string(), notificationId: z.string(), queued: Queued });
export type Replayed = z.output<typeof Replayed>;

export const ReplayAll = z.strictObject({ notificationId: Name.optional() });
export type ReplayAll = z.output<typeof ReplayAll>;

export const ReplayedAll = z.object({
  replayed: z.int().meta({ description: "Dead letters." }),
  queued: Queued,
  more: z.boolean().meta({ description: "Some are left. Repeat the request." }),
});
export type ReplayedAll = z.output<typeof ReplayedAll>;

export const Receipt = z.strictObject({
  receipt: Name,
  event: z.enum(["displayed", "clicked", "snoozed"]),
  action: Name.optional().meta({ description: "The button that was pressed." }),
});
export type Receipt = z.output<typeof Receipt>;

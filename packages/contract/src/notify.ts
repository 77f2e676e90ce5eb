import { z } from "zod";
import { Content, Wording } from "./content.ts";
import { ExperimentResults } from "./experiment-results.ts";
import { dividesNothing, Experiment, Reporting, testHasVariants } from "./experiments.ts";
import { Instant, Key, LocalDateTime, Locale, listOf, Name, nonEmptyListOf, UserId } from "./fields.ts";
import { Filter } from "./filters.ts";
import { LIMITS } from "./limits.ts";
import { Notification, NotificationStatus } from "./notifications.ts";
import { refusal } from "./parse.ts";
import { Reactions } from "./reports.ts";
import { checkNamesUsers, DigestSummary, Restraint } from "./restraint.ts";
import { Endpoint } from "./subscriptions.ts";
import { OptionalWording, Templating, wordedOrTemplated } from "./templating.ts";

const LabelFilter = nonEmptyListOf(Name, LIMITS.labels);

const TagFilter = z
  .strictObject({ all: LabelFilter.optional(), any: LabelFilter.optional(), none: LabelFilter.optional() })
  .refine((filter) => Object.keys(filter).length > 0, "must have all, any or none");

const SubscriptionId = z.string().regex(/^sub_[1-9]\d{0,14}$/, "must be a subscription's id, such as sub_17");

export const To = z
  .strictObject({
    userIds: nonEmptyListOf(UserId, LIMITS.userIds).optional(),
    tags: TagFilter.optional(),
    topics: LabelFilter.optional(),
    subscriptionIds: nonEmptyListOf(SubscriptionId, LIMITS.userIds).optional(),
    segment: Name.optional().meta({ description: "The label of a saved filter." }),
    where: Filter.optional(),
  })
  .refine(
    (to) => Object.keys(to).length > 0,
    "must have userIds, subscriptionIds, tags, topics, segment or where. To reach everyone, leave it out",
  );
export type To = z.output<typeof To>;

/** Erasing the last of its users leaves `userIds` empty, which means nobody. */
export const StoredTo = z.strictObject({ ...To.shape, userIds: listOf(UserId, LIMITS.userIds).optional() });

export const Narrowing = z.strictObject({
  exceptUserIds: listOf(UserId, LIMITS.userIds).optional(),
  onlyLocales: nonEmptyListOf(Locale, LIMITS.locales).optional(),
});

export const AudienceInput = Narrowing.extend({ endpoint: Endpoint.optional(), to: To.optional() });
export type AudienceInput = z.output<typeof AudienceInput>;

export const Transport = z.strictObject({
  ttl: z.int().min(1).max(LIMITS.ttl).optional(),
  urgency: z.enum(["very-low", "low", "normal", "high"]).optional(),
  collapseKey: z.string().min(1, "must not be empty").max(1024).optional(),
});

export const Policy = z.strictObject({
  category: Name.optional(),
  bypassQuietHours: z.boolean().optional(),
  bypassCaps: Restraint.shape.bypassCaps,
  inbox: z.boolean().optional(),
  push: z.boolean().optional().meta({ description: "False stores the inbox entry and pushes nothing. Needs `inbox`." }),
  private: z.boolean().optional(),
  eventKey: Key.optional(),
  resources: listOf(Key, LIMITS.resources).optional(),
});

export const NEEDS_INBOX = { path: ["push"], message: "can be false only with inbox: true, or nothing would be sent" };

export const Timing = z.strictObject({
  sendAt: Instant.optional(),
  localTime: LocalDateTime.optional(),
  delay: z
    .int()
    .min(0)
    .max(LIMITS.scheduleAhead)
    .optional()
    .meta({ description: "Seconds from now, in place of `sendAt`." }),
});
export type Timing = z.output<typeof Timing>;

/** A send without its audience. */
export const Payload = Content.extend({
  ...OptionalWording.shape,
  ...Templating.shape,
  ...Transport.shape,
  ...Policy.shape,
  ...Restraint.shape,
  ...Timing.shape,
  ...Experiment.shape,
  ...Reporting.shape,
})
  .check(wordedOrTemplated, testHasVariants)
  .refine((send) => send.push !== false || send.inbox || send.template !== undefined, NEEDS_INBOX)
  .refine((send) => !send.private || send.inbox || send.template !== undefined, {
    path: ["private"],
    message: "needs inbox: true, since only the inbox holds the text",
  })
  .refine((send) => send.delay === undefined || !(send.sendAt || send.localTime), {
    path: ["delay"],
    message: "cannot be used with sendAt or localTime",
  })
  .refine((send) => !(send.digest && (send.variants || send.holdout || send.spreadOver)), {
    path: ["digest"],
    message: "cannot be used with variants, holdout or spreadOver, since it merges several sends into one push",
  })
  .refine((send) => !(send.replaceKey && send.digest), { path: ["digest"], message: "cannot be used with replaceKey" })
  .refine((send) => !(send.sendAt && send.localTime), { path: ["localTime"], message: "cannot be used with sendAt" });
export type Payload = z.output<typeof Payload>;

/** A payload with its template laid under it. */
export const WholePayload = Payload.safeExtend(Wording.shape);
export type WholePayload = z.output<typeof WholePayload>;

export const NotificationDetail = Notification.extend({
  collected: DigestSummary.optional().meta({ description: "Set where it is a digest that has closed." }),
  ...ExperimentResults.shape,
  ...Reactions.shape,
  payload: WholePayload.nullable().meta({ description: "Null where each recipient has a text of their own." }),
});
export type NotificationDetail = z.output<typeof NotificationDetail>;

export const Notify = Payload.safeExtend(AudienceInput.shape)
  .superRefine((send, context) => checkNamesUsers(send, send.to?.userIds !== undefined, context))
  .refine((send) => !(send.endpoint && send.to), {
    path: ["to"],
    message: "cannot be used with endpoint",
  });
export type Notify = z.output<typeof Notify>;
export type WholeSend = Notify & Wording;

export const NotifyBatch = z.strictObject({
  endpoints: z
    .array(Endpoint)
    .min(1, "must not be an empty list")
    .refine(
      (endpoints) => endpoints.length <= LIMITS.batchEndpoints,
      refusal(
        "TOO_MANY_ENDPOINTS",
        `must have at most ${LIMITS.batchEndpoints} items. Split them over several requests`,
      ),
    ),
  payload: Payload.superRefine((send, context) => checkNamesUsers(send, false, context)),
});
export type NotifyBatch = z.output<typeof NotifyBatch>;

export const NotifyBulk = z.strictObject({
  messages: nonEmptyListOf(
    Payload.safeExtend({
      to: z.strictObject({ userIds: z.array(UserId).length(1, "must name exactly one user") }),
    }).check(dividesNothing),
    LIMITS.bulkMessages,
  ),
});
export type NotifyBulk = z.output<typeof NotifyBulk>;

export const Accepted = z.object({
  id: z.string(),
  status: NotificationStatus,
  queued: z.int().meta({ description: "The devices in the audience now." }),
  warnings: z.array(z.string()).optional(),
});
export type Accepted = z.output<typeof Accepted>;

export const CountInput = AudienceInput.extend({
  estimate: z.boolean().optional().meta({ description: "Answer at once, from a sample if the audience is large." }),
});
export type CountInput = z.output<typeof CountInput>;

export const AudienceCount = z.object({
  devices: z.int(),
  exact: z.boolean().meta({ description: "False only for an estimate." }),
  unknownUserIds: z
    .array(z.string())
    .optional()
    .meta({ description: "Those of `to.userIds` that no user has, if any." }),
});
export type AudienceCount = z.output<typeof AudienceCount>;

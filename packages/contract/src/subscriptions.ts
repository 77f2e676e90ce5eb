import { z } from "zod";
import { AttributeChange, Attributes, Country, tagChanges } from "./attributes.ts";
import { Instant, identifier, Labels, Locale, Name, PageQuery, Timestamp, TimeZone, UserId } from "./fields.ts";
import { ImportRows } from "./imports.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";
import { Preferences } from "./preferences.ts";

const CHANNELS = ["webpush", "expo"] as const;
export const PUSH_SERVICES = ["fcm", "mozilla", "apple", "wns", "expo", "other"] as const;
const INACTIVE_REASONS = ["gone", "retired", "unsubscribed", "replaced"] as const;
/** The JSON that a device's service worker understands. */
export const PAYLOAD_FORMATS = ["declarative", "onesignal", "flat"] as const;

export type ChannelName = (typeof CHANNELS)[number];
export type PushService = (typeof PUSH_SERVICES)[number];
export type InactiveReason = (typeof INACTIVE_REASONS)[number];
export type PayloadFormat = (typeof PAYLOAD_FORMATS)[number];

export const Endpoint = z
  .string()
  .refine(
    (text) => text.length <= LIMITS.endpointLength && /^[\x21-\x7e]+$/.test(text),
    refusal(
      "INVALID_ENDPOINT",
      `must be the endpoint as the browser gave it: up to ${LIMITS.endpointLength} ASCII characters, with no spaces`,
    ),
  );

const ExpoToken = z
  .string()
  .refine(
    (text) => /^(Expo(nent)?PushToken\[[\w-]{1,200}\]|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i.test(text),
    refusal("INVALID_ENDPOINT", "must be an Expo push token such as ExponentPushToken[xxxxxxxxxxxxxxxxxxxxxx]"),
  );

const EncodedKey = z.string().refine((text) => text.length <= 200, refusal("INVALID_KEYS", "is too long to be a key"));
const DeviceId = Name.meta({ description: "Random, and kept secret by the device." });

const address = {
  endpoint: Endpoint.optional(),
  p256dh: EncodedKey.optional(),
  auth: EncodedKey.optional(),
  keys: z.object({ p256dh: EncodedKey.optional(), auth: EncodedKey.optional() }).optional(),
  expirationTime: z.number().nullish(),
  expoToken: ExpoToken.optional(),
  deviceId: DeviceId.optional(),
};

/** What is left out is kept. `userToken: null` or `userId: null` logs the device out. */
export const SubscriptionInput = z.strictObject({
  ...address,
  vapidPublicKey: EncodedKey.optional().meta({ description: "The key it was made with. Default: the current one." }),
  format: z.enum(PAYLOAD_FORMATS).optional(),
  timezone: TimeZone.nullish(),
  locale: Locale.nullish().meta({ description: "The language that was chosen for this device." }),
  browserLocale: Locale.nullish().meta({ description: "Used where neither the device nor its user has a locale." }),
  topics: Labels.optional(),
  preferences: Preferences.optional(),
  resync: z
    .boolean()
    .optional()
    .meta({ description: "The person did not just ask for this, so an unsubscribed device stays so." }),
  userToken: z.string().max(4096).nullish(),
  userId: UserId.nullish(),
  tags: Labels.optional(),
  attributes: AttributeChange.optional(),
  country: Country.nullish().meta({ description: "Secret keys only. A page's own request fills it in." }),
  lastSeenAt: Instant.optional().meta({ description: "Secret keys only. It only ever moves forward." }),
});
export type SubscriptionInput = z.output<typeof SubscriptionInput>;

export const SubscriptionEdit = SubscriptionInput.pick({
  attributes: true,
  tags: true,
  topics: true,
  preferences: true,
}).extend(tagChanges);
export type SubscriptionEdit = z.output<typeof SubscriptionEdit>;

export const SubscriptionImportRow = SubscriptionInput.omit({ userToken: true, resync: true }).extend({
  status: z.enum(["active", "inactive"]).optional(),
  inactiveReason: z.enum(INACTIVE_REASONS).nullish(),
  lastClickedAt: Instant.optional(),
  createdAt: Timestamp.optional(),
});
export type SubscriptionImportRow = z.output<typeof SubscriptionImportRow>;

export const SubscriptionImport = z.strictObject({ subscriptions: ImportRows, dryRun: z.boolean().optional() });

export const Unsubscribe = z.strictObject(address);
export type Unsubscribe = z.output<typeof Unsubscribe>;

export const Subscription = z.object({
  id: z.string(),
  channel: z.enum(CHANNELS),
  service: z.enum(PUSH_SERVICES),
  endpoint: z.string().meta({ description: "The push URL, or the Expo token." }),
  status: z.enum(["active", "inactive"]),
  inactiveReason: z.enum(INACTIVE_REASONS).nullable(),
  userId: z.string().nullable(),
  tags: z.array(z.string()),
  topics: z.array(z.string()),
  timezone: z.string().nullable(),
  locale: z.string().nullable(),
  browserLocale: z.string().nullable(),
  preferences: Preferences,
  format: z.enum(PAYLOAD_FORMATS),
  vapidKeyId: z.string().nullable(),
  attributes: Attributes,
  country: z.string().nullable(),
  lastSeenAt: Timestamp.nullable().meta({ description: "Its last visit, to within a day." }),
  lastClickedAt: Timestamp.nullable(),
  createdAt: Timestamp,
  updatedAt: Timestamp,
});
export type Subscription = z.output<typeof Subscription>;

export const ListedSubscription = Subscription.extend({
  userTags: z.array(z.string()).meta({ description: "Its user's tags, which a filter by tag matches too." }),
});
export type ListedSubscription = z.output<typeof ListedSubscription>;

/** What a device may know of itself. `inactive` with the reason `gone` tells it to subscribe anew. */
export const Registration = Subscription.pick({
  id: true,
  status: true,
  inactiveReason: true,
  userId: true,
  topics: true,
  preferences: true,
});
export type Registration = z.output<typeof Registration>;

export const SubscriptionQuery = PageQuery.extend({
  status: z.enum(["active", "inactive"]).optional(),
  service: z.enum(PUSH_SERVICES).optional(),
  userId: UserId.optional(),
  tag: Name.optional(),
  topic: Name.optional(),
  search: identifier(LIMITS.endpointLength).optional().meta({
    description: "A subscription id, or the beginning of a user id or an endpoint. An exact user id comes first.",
  }),
});
export type SubscriptionQuery = z.output<typeof SubscriptionQuery>;

export const VapidPublicKey = z.object({
  publicKey: z.string(),
  acceptsSubscribers: z.boolean().meta({ description: "False while the plan's subscriber limit is reached." }),
});
export type VapidPublicKey = z.output<typeof VapidPublicKey>;

import { z } from "zod";
import { byLocale, Wording } from "./content.ts";
import { Instant, Labels, Link, listOf, Name, Timestamp, TimeZone, WebUrl } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { AllowedOrigin } from "./origins.ts";
import { refusal } from "./parse.ts";
import { Caps } from "./restraint.ts";
import { PAYLOAD_FORMATS } from "./subscriptions.ts";

/** Weakest first: each scope includes those before it. */
export const SCOPES = ["subscribe_only", "notify", "full"] as const;
export type Scope = (typeof SCOPES)[number];

const ShortWording = Wording.refine(
  ({ title, body }) => title.length + body.length <= 200,
  "must be under 200 characters",
);

export const AppSettings = z.strictObject({
  timezone: TimeZone.meta({ description: "For people whose own zone is unknown." }),
  allowedOrigins: listOf(AllowedOrigin, LIMITS.allowedOrigins).meta({
    description: "The origins whose pages may use the public key, such as https://*.example.com. Empty: any.",
  }),
  defaultIcon: Link.nullable().meta({ description: "For pushes that name no icon." }),
  defaultBadge: Link.nullable().meta({ description: "For pushes that name no badge." }),
  defaultFormat: z
    .enum(PAYLOAD_FORMATS)
    .meta({ description: "For devices that register without the snippet and name no format." }),
  trackClicks: z.boolean(),
  trackDisplays: z.boolean(),
  retireFailing: z.boolean().meta({ description: "Retire a device after three notifications in a row failed for it." }),
  caps: Caps,
  publicEvents: Labels.meta({ description: "The events that a page may raise with the public key." }),
  utm: z
    .strictObject({ source: Name, medium: Name })
    .nullable()
    .meta({ description: "Added to the links of web pushes as `utm_source` and `utm_medium`. Null: no tags." }),
  attributionWindow: z
    .int()
    .min(1)
    .max(LIMITS.attributionWindow)
    .meta({ description: "Seconds after a click, or for `lift` after the push, in which a conversion counts." }),
  inboxRetentionDays: z.int().min(1).max(3650),
  privateWording: ShortWording.safeExtend({ locales: byLocale(ShortWording).optional() })
    .nullable()
    .meta({ description: "What a private push says. Null: the built-in wording." }),
});
export type AppSettings = z.output<typeof AppSettings>;

export const DEFAULT_APP_SETTINGS: AppSettings = {
  timezone: "UTC",
  allowedOrigins: [],
  defaultIcon: null,
  defaultBadge: null,
  defaultFormat: "declarative",
  trackClicks: true,
  trackDisplays: false,
  retireFailing: false,
  caps: [],
  publicEvents: [],
  utm: null,
  attributionWindow: 86_400,
  inboxRetentionDays: 90,
  privateWording: null,
};

export const AppInput = z.strictObject({ name: Name, siteUrl: WebUrl });
export type AppInput = z.output<typeof AppInput>;

export const AppChange = AppInput.extend(AppSettings.shape).partial();
export type AppChange = z.output<typeof AppChange>;

export const App = z.object({
  id: z.string(),
  teamId: z.string(),
  name: z.string(),
  siteUrl: z.string(),
  ...AppSettings.shape,
  hasExpoAccessToken: z.boolean(),
  createdAt: Timestamp,
});
export type App = z.output<typeof App>;

export const IdentitySecret = z.object({ identitySecret: z.string() });

export const ExpoAccessToken = z.strictObject({
  accessToken: z
    .string()
    .trim()
    .regex(/^[\x21-\x7e]{1,512}$/, "must be the access token as Expo shows it"),
});

export const KeyInput = z.strictObject({
  name: Name,
  scope: z
    .string()
    .refine(
      (text) => SCOPES.some((scope) => scope === text),
      refusal("INVALID_SCOPE", `must be one of ${SCOPES.join(", ")}`),
    )
    .meta({ enum: [...SCOPES] })
    .pipe(z.enum(SCOPES)),
  expiresAt: Instant.optional().meta({ description: "Left out, it works until it is revoked." }),
});
export type KeyInput = z.output<typeof KeyInput>;

export const ApiKey = z.object({
  id: z.string(),
  name: z.string(),
  scope: z.enum(SCOPES),
  hint: z.string().meta({ description: "A public key whole; of a secret key, its first characters." }),
  createdAt: Timestamp,
  lastUsedAt: Timestamp.nullable(),
  expiresAt: Timestamp.nullable(),
});
export type ApiKey = z.output<typeof ApiKey>;

export const CreatedKey = ApiKey.extend({ key: z.string().meta({ description: "Shown this once." }) });
export type CreatedKey = z.output<typeof CreatedKey>;

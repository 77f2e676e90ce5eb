import { z } from "zod";
import { Instant, isLink, LINK_RULE, Locale, listOf, Name } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";

const Text = z.string().refine((text) => text.trim() !== "", refusal("MISSING_FIELDS", "must not be empty"));

export const Wording = z.strictObject({ title: Text, body: Text });
export type Wording = z.output<typeof Wording>;

export function byLocale<Value extends z.ZodType>(value: Value): z.ZodRecord<typeof Locale, Value> {
  return z
    .record(Locale, value)
    .refine((all) => Object.keys(all).length <= LIMITS.locales, `must have at most ${LIMITS.locales} languages`);
}

export function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => nestsWithin(inner, depth - 1));
}

export function hasLiquid(text: string): boolean {
  return text.includes("{{") || text.includes("{%");
}

export function isAppLink(text: string): boolean {
  if (text.length > LIMITS.urlLength) return false;
  return (
    text.startsWith("/") || (URL.canParse(text) && !/^(javascript|data|vbscript|file):$/.test(new URL(text).protocol))
  );
}

/** One that holds Liquid is checked by the server, which knows whether it is rendered. */
function linkOrLiquid(isValid: (text: string) => boolean, rule: string): z.ZodString {
  return z.string().refine((text) => hasLiquid(text) || isValid(text), refusal("INVALID_URL", rule));
}

export const ContentLink = linkOrLiquid(isLink, LINK_RULE);
const AppLink = linkOrLiquid(isAppLink, "must be a path, or a URL such as myapp://orders/7");

export const Action = z.strictObject({
  action: Name,
  title: Text,
  url: ContentLink.optional(),
  icon: ContentLink.optional(),
});
const Actions = listOf(Action, LIMITS.actions);

/** From 1973 to 5138. Seconds or microseconds would fall outside, and show a wrong date. */
const Milliseconds = z.int().min(1e11).max(1e14);

/** The Notification API takes milliseconds since 1970, and the rest of this API ISO times. */
export const EventTime = z.preprocess((time: string | number, context) => {
  if (typeof time !== "number") return time;
  if (Milliseconds.safeParse(time).success) return new Date(time).toISOString();
  context.addIssue("must be an ISO 8601 time, or whole milliseconds since 1970");
  return z.NEVER;
}, Instant);

/** What a translation leaves out comes from the default content. */
export const Translation = Wording.extend({
  url: ContentLink.optional(),
  image: ContentLink.optional(),
  actions: Actions.optional(),
});
export type Translation = z.output<typeof Translation>;

/** What a notification says. Its fields keep their order, which the stored hash of an idempotent request depends on. */
export const Content = Wording.extend({
  url: ContentLink.optional(),
  icon: ContentLink.optional(),
  badge: ContentLink.optional(),
  image: ContentLink.optional(),
  actions: Actions.optional(),
  data: z
    .unknown()
    .refine((data) => nestsWithin(data, LIMITS.dataDepth), `must not nest deeper than ${LIMITS.dataDepth} levels`)
    .optional(),
  tag: z.string().min(1, "must not be empty").optional(),
  renotify: z.boolean().optional().meta({ description: "Alert again when it replaces one with the same tag." }),
  requireInteraction: z.boolean().optional().meta({ description: "Stay on screen until it is clicked or closed." }),
  silent: z.boolean().optional().meta({ description: "No sound or vibration." }),
  dir: z.enum(["auto", "ltr", "rtl"]).optional(),
  timestamp: EventTime.optional().meta({ description: "Milliseconds since 1970 are taken too." }),
  appBadge: z.int32().min(0).optional().meta({ description: "The number on the app's icon. 0 clears it." }),
  locales: byLocale(Translation).optional(),
  expo: z.strictObject({ sound: Name.nullish(), channelId: Name.optional(), url: AppLink.optional() }).optional(),
});
export type Content = z.output<typeof Content>;

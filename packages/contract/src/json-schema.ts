import { z } from "zod";
import { ContentLink, EventTime } from "./content.ts";
import { Instant, Link, LocalDateTime, Locale, PageQuery, TimeOfDay, TimeZone, UserId, WebUrl } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Notify, To } from "./notify.ts";
import { Endpoint, SubscriptionInput } from "./subscriptions.ts";
import { wordedOrTemplated } from "./templating.ts";

const send = Notify.shape;

/** What a shared field means, wherever it is used and has no description of its own. */
const MEANINGS = new Map<unknown, string>([
  [TimeZone, "An IANA time zone, such as Asia/Tokyo."],
  [Locale, "A language tag, such as en or pt-BR."],
  [TimeOfDay, "A time of day, such as 09:00."],
  [Instant, "An ISO 8601 time with an offset, such as 2027-01-05T09:00:00Z."],
  [LocalDateTime, "A time in each recipient's own zone, such as 2027-01-05T09:00."],
  [WebUrl, "An https URL, or http on localhost."],
  [Link, "An https URL, or a path on the app's site such as /orders/7."],
  [ContentLink, "An https URL, or a path on the app's site such as /orders/7."],
  [Endpoint, "One device's push URL, as its browser gave it."],
  [PageQuery.shape.cursor, "The `nextCursor` of the page before."],
  [To, "One key or more, which must all hold. A send with no `to` and no `endpoint` goes to everyone."],
  [To.shape.tags, "Devices that, or whose users, have `all` of these tags, `any` of these and `none` of these."],
  [To.shape.topics, "Devices that follow any of these topics."],
  [send.data, "Any JSON, for your service worker or app."],
  [send.tag, "Replaces a shown notification with the same tag. Default: the notification's id."],
  [send.locales, "The text in other languages, by language tag."],
  [send.expo, "For native apps only. Its `url` may have the app's own scheme."],
  [send.ttl, "Seconds for which it is still worth delivering. Default: one day."],
  [send.collapseKey, "Replaces a push with the same key that still waits at the push service."],
  [send.category, "A kind of notification, which a person can turn off."],
  [send.bypassQuietHours, "Send it in the person's quiet hours too."],
  [send.inbox, "Also store it in each user's inbox."],
  [send.private, "Keep the text out of the push, and in the inbox only. Needs `inbox`."],
  [send.eventKey, "Each user gets a notification with this key only once."],
  [send.resources, "Things of yours that it is about. Revoking one hides it and stops its pushes."],
  [send.onlyLocales, "Leaves out everyone whose language is another, or unknown."],
  [SubscriptionInput.shape.keys, "As in the browser's `toJSON()`, in place of `p256dh` and `auth`."],
  [SubscriptionInput.shape.userToken, "Ties the device to the token's user. Null logs it out."],
  [SubscriptionInput.shape.userId, "Your own id for the user. Needs a secret key."],
  [SubscriptionInput.shape.tags, `Up to ${LIMITS.labels} labels to send by. Needs a secret key.`],
  [SubscriptionInput.shape.topics, "Interests that the visitor picks."],
]);

/** Options for `z.toJSONSchema`, so that OpenAPI, the MCP tools and the SDK's types describe a field alike. */
export function jsonSchemaOptions(io: "input" | "output"): Pick<z.core.ToJSONSchemaParams, "io" | "override"> {
  return {
    io,
    override({ zodSchema, jsonSchema }) {
      const meaning = MEANINGS.get(zodSchema);
      if (meaning) jsonSchema.description ??= meaning;
      // Other spellings are understood too, but these are the ones to write.
      if (zodSchema instanceof z.ZodPipe && zodSchema.out instanceof z.ZodEnum) jsonSchema.enum = zodSchema.out.options;
      if (io === "input" && (zodSchema === UserId || zodSchema === EventTime)) jsonSchema.type = ["string", "integer"];
      const checks: unknown[] = zodSchema._zod.def.checks ?? [];
      if (checks.includes(wordedOrTemplated) && !jsonSchema.required?.includes("title")) {
        const instead = ["template", "variants"].filter((field) => jsonSchema.properties?.[field]);
        jsonSchema.if = { anyOf: instead.map((field) => ({ required: [field] })) };
        jsonSchema.else = { required: ["title", "body"] };
      }
      if (jsonSchema.format) delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      // A client generated today must accept the fields that an answer gains later.
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  };
}

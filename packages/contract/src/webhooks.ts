import { z } from "zod";
import { nonEmptyListOf, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";
import { WEBHOOK_EVENTS } from "./webhook-events.ts";

export const WebhookInput = z.strictObject({
  url: z
    .string()
    .refine(
      (text) => text.length <= LIMITS.urlLength && URL.canParse(text),
      refusal("INVALID_URL", "must be a public https URL"),
    ),
  events: nonEmptyListOf(z.enum(WEBHOOK_EVENTS), 20).overwrite((events) => [...new Set(events)]),
});
export type WebhookInput = z.output<typeof WebhookInput>;

export const WebhookChange = WebhookInput.extend({ enabled: z.boolean() }).partial();
export type WebhookChange = z.output<typeof WebhookChange>;

export const Webhook = z.object({
  id: z.string(),
  url: z.string(),
  events: z.array(z.enum(WEBHOOK_EVENTS)),
  enabled: z.boolean(),
  disabledReason: z.string().nullable(),
  failingSince: Timestamp.nullable(),
  createdAt: Timestamp,
});
export type Webhook = z.output<typeof Webhook>;

export const CreatedWebhook = Webhook.extend({ secret: z.string().meta({ description: "Shown this once." }) });
export type CreatedWebhook = z.output<typeof CreatedWebhook>;

/** One event on its way to one webhook. Its id is the `webhook-id` header of every attempt. */
export const WebhookMessage = z.object({
  id: z.string(),
  type: z.enum([...WEBHOOK_EVENTS, "webhook.test"]),
  data: z.unknown(),
  status: z.enum(["pending", "delivered", "failed"]),
  attempts: z.array(z.object({ at: Timestamp, httpStatus: z.int().nullable(), error: z.string().nullable() })),
  nextAttemptAt: Timestamp.nullable(),
  createdAt: Timestamp,
});
export type WebhookMessage = z.output<typeof WebhookMessage>;

import { PageQuery, pageOf } from "@shirase/contract/fields";
import { CreatedWebhook, Webhook, WebhookChange, WebhookInput, WebhookMessage } from "@shirase/contract/webhooks";
import { listMessages, resend, sendTest } from "@shirase/core/features/webhooks/messages";
import { changeWebhook, createWebhook, deleteWebhook, listWebhooks } from "@shirase/core/features/webhooks/webhooks";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { idempotencyHeader } from "../http/idempotency.ts";
import { type Route, route } from "../http/route.ts";

const full = appAccess("full");

export const webhookRoutes: Route[] = [
  route(
    full,
    {
      id: "listWebhooks",
      method: "GET",
      path: "/webhooks",
      summary: "List webhooks",
      query: PageQuery,
      response: pageOf(Webhook),
    },
    ({ core, app, query }) => listWebhooks(core, app, query),
  ),
  route(
    full,
    {
      id: "createWebhook",
      method: "POST",
      path: "/webhooks",
      summary: "Add a webhook",
      headers: idempotencyHeader("A repeat with the same key and body gets the same webhook."),
      body: WebhookInput,
      response: CreatedWebhook,
      statuses: [201],
    },
    ({ core, app, headers, body }) => createWebhook(core, app, body, headers["idempotency-key"]),
  ),
  route(
    full,
    {
      id: "changeWebhook",
      method: "PATCH",
      path: "/webhooks/:id",
      summary: "Change, disable or enable a webhook",
      whileSuspended: z.strictObject({ enabled: z.literal(false) }),
      body: WebhookChange,
      response: Webhook,
    },
    ({ core, app, params, body }) => changeWebhook(core, app, params.id, body),
  ),
  route(
    full,
    { id: "deleteWebhook", method: "DELETE", path: "/webhooks/:id", summary: "Delete a webhook" },
    ({ core, app, params }) => deleteWebhook(core, app, params.id),
  ),
  route(
    full,
    {
      id: "testWebhook",
      method: "POST",
      path: "/webhooks/:id/test",
      summary: "Send a test event",
      response: WebhookMessage,
      statuses: [202],
    },
    ({ core, app, params }) => sendTest(core, app, params.id),
  ),
  route(
    full,
    {
      id: "listWebhookMessages",
      method: "GET",
      path: "/webhooks/:id/messages",
      summary: "List a webhook's messages with their attempts, newest first",
      query: PageQuery,
      response: pageOf(WebhookMessage),
    },
    ({ core, app, params, query }) => listMessages(core, app, params.id, query),
  ),
  route(
    full,
    {
      id: "resendWebhookMessage",
      method: "POST",
      path: "/webhooks/:id/messages/:messageId/resend",
      summary: "Send a message again",
      response: WebhookMessage,
      statuses: [202],
    },
    ({ core, app, params }) => resend(core, app, params.id, params.messageId),
  ),
];

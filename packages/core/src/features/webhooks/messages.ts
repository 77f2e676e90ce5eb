import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import type { WebhookMessage } from "@shirase/contract/webhooks";
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { insertMessages, returningWebhookWakes } from "../../apps/events.ts";
import { type MessageRow, type WebhookRow, webhookMessages } from "../../apps/events-schema.ts";
import { WROTE } from "../../platform/audit.ts";
import { commit, commitOne } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { due } from "../../platform/wakes.ts";
import { findWebhook, named } from "./webhooks.ts";

function toMessage({ id, type, data, status, attempts, dueAt, createdAt }: MessageRow): WebhookMessage {
  return { id, type, data, status, attempts, nextAttemptAt: iso(dueAt), createdAt: iso(createdAt) };
}

async function selectMessages(
  core: Core,
  { id, appId }: WebhookRow,
  where: SQL,
  limit: number,
): Promise<WebhookMessage[]> {
  const rows = await core.db
    .select()
    .from(webhookMessages)
    .where(and(eq(webhookMessages.appId, appId), eq(webhookMessages.webhookId, id), where))
    .orderBy(desc(webhookMessages.id))
    .limit(limit);
  return rows.map(toMessage);
}

async function getMessage(core: Core, webhook: WebhookRow, id: string): Promise<WebhookMessage> {
  const [message] = await selectMessages(core, webhook, eq(webhookMessages.id, id), 1);
  if (!message) throw notFound("webhook message");
  return message;
}

export async function listMessages(
  core: Core,
  app: App,
  id: string,
  { limit, cursor }: PageQuery,
): Promise<Page<WebhookMessage>> {
  const webhook = await findWebhook(core, app, id);
  return toPage(await selectMessages(core, webhook, lt(webhookMessages.id, idCursor("msg", cursor)), limit + 1), limit);
}

async function findEnabled(core: Core, app: App, id: string): Promise<WebhookRow> {
  const webhook = await findWebhook(core, app, id);
  if (webhook.disabledReason)
    throw new ShiraseError("CONFLICT", `This webhook is disabled. ${webhook.disabledReason} Enable it first.`);
  return webhook;
}

export async function sendTest(core: Core, app: App, id: string): Promise<WebhookMessage> {
  const webhook = await findEnabled(core, app, id);
  const [made] = await commitOne(core, insertMessages(core, named(app, id), "webhook.test", sql`SELECT '{}' AS data`));
  return getMessage(core, webhook, made?.messageId ?? "");
}

/** It keeps its id, so a receiver that has already handled it can tell. */
export async function resend(core: Core, app: App, id: string, messageId: string): Promise<WebhookMessage> {
  const webhook = await findEnabled(core, app, id);
  const again = core.db
    .update(webhookMessages)
    .set({ status: "pending", failures: 0, ...due(core, core.now()) })
    .where(and(eq(webhookMessages.id, messageId), eq(webhookMessages.webhookId, id)));
  await commit(core, [
    sql`${again.getSQL()} ${returningWebhookWakes(core)}`,
    ...audit(core, app.id, "webhook.message_resent", { target: id, when: WROTE, once: true }),
  ]);
  return getMessage(core, webhook, messageId);
}

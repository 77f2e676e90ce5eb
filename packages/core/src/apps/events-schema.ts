import type { WebhookEvent } from "@shirase/contract/webhook-events";
import type { WebhookMessage } from "@shirase/contract/webhooks";
import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { QueueName } from "../platform/messages.ts";
import { workColumns } from "../platform/schema.ts";

/**
 * As work, a webhook is due when its earliest message is, so a backlog needs one wake-up call however long it is.
 * A trigger brings `dueAt` forward for a new or resent message.
 */
export const webhooks = sqliteTable(
  "webhooks",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    url: text().notNull(),
    events: text({ mode: "json" }).$type<WebhookEvent[]>().notNull(),
    sealedSecret: text().notNull(),
    /** Null while it is enabled. */
    disabledReason: text(),
    /** The first failed attempt since the last one that succeeded. */
    failingSince: integer(),
    createdAt: integer().notNull(),
    ...workColumns,
    queue: text().$type<QueueName>().notNull().default("webhooks"),
    /** A consumer holds it, or it rests after hanging. Also the lease's token: a later claim always has a later end. */
    leaseUntil: integer().notNull().default(0),
  },
  (table) => [
    index("webhooks_app").on(table.appId),
    index("webhooks_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
  ],
);

export const webhookMessages = sqliteTable(
  "webhookMessages",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    webhookId: text().notNull(),
    type: text().$type<WebhookMessage["type"]>().notNull(),
    /** Set on an event that may be raised again and must be told once. */
    once: text(),
    status: text().$type<WebhookMessage["status"]>().notNull().default("pending"),
    /** Failed attempts since it was raised or last resent. */
    failures: integer().notNull().default(0),
    /** `dueAt` is its next attempt, and the trigger copies `sweepAt`. The others, and the lease, serve version 0.1. */
    ...workColumns,
    leaseUntil: integer().notNull().default(0),
    createdAt: integer().notNull(),
    attempts: text({ mode: "json" }).$type<WebhookMessage["attempts"]>().notNull().default([]),
    data: text({ mode: "json" }).notNull(),
  },
  (table) => [
    index("webhookMessages_webhook").on(table.appId, table.webhookId, table.id),
    index("webhookMessages_age").on(table.createdAt),
    index("webhookMessages_due").on(table.webhookId, table.dueAt).where(sql`dueAt IS NOT NULL`),
    index("webhookMessages_user").on(table.appId, sql`data ->> 'userId'`).where(sql`data ->> 'userId' IS NOT NULL`),
    index("webhookMessages_subscription")
      .on(table.appId, sql`data ->> 'subscriptionId'`)
      .where(sql`data ->> 'subscriptionId' IS NOT NULL`),
    uniqueIndex("webhookMessages_once").on(table.webhookId, table.once).where(sql`once IS NOT NULL`),
  ],
);

export type WebhookRow = typeof webhooks.$inferSelect;
export type MessageRow = typeof webhookMessages.$inferSelect;

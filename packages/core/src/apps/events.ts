import type { WebhookEvent } from "@shirase/contract/webhook-events";
import type { WebhookMessage } from "@shirase/contract/webhooks";
import { type SQL, sql } from "drizzle-orm";
import type { Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { idPrefix } from "../platform/ids.ts";
import { bare, rowsOf } from "../platform/sql.ts";
import { due } from "../platform/wakes.ts";
import { webhookMessages, webhooks } from "./events-schema.ts";
import { apps } from "./schema.ts";

/** Wakes the webhook of each message that is written as due now, unless a consumer holds it or is on its way. */
export function returningWebhookWakes(core: Core): SQL {
  const now = core.now();
  const { id, appId, webhookId } = webhookMessages;
  const idle = sql`${webhooks.leaseUntil} <= ${now} AND coalesce(${webhooks.dueAt}, ${now}) >= ${now}`;
  return sql`RETURNING ${id} AS messageId, 'webhook' AS wake, ${webhookId} AS id, ${appId}, 'webhooks' AS queue,
    (SELECT ${now} FROM ${webhooks} WHERE ${webhooks.id} = ${webhookId} AND ${idle}) AS dueAt`;
}

/** `events` selects each event's JSON as `data`. It is run only if `hooks` selects a webhook. */
export function insertMessages(
  core: Core,
  hooks: SQL,
  type: WebhookMessage["type"],
  events: SQL,
  once: string | null = null,
): SQL<{ messageId: string }> {
  const now = core.now();
  const { dueAt, sweepAt } = due(core, now);
  const row = webhookMessages;
  const columns = bare(
    row.id,
    row.appId,
    row.webhookId,
    row.type,
    row.once,
    row.queue,
    row.dueAt,
    row.sweepAt,
    row.createdAt,
    row.data,
  );
  return sql`INSERT OR IGNORE INTO ${row} (${columns})
    SELECT ${idPrefix("msg", now)} || lower(hex(randomblob(8))), ${webhooks.appId}, ${webhooks.id},
      ${type}, ${once}, 'webhooks', ${dueAt}, ${sweepAt}, ${now},
      json_set(event.data, '$.appId', ${webhooks.appId})
    FROM ${webhooks} CROSS JOIN (${events}) AS event WHERE ${hooks}
    ${returningWebhookWakes(core)}`;
}

function listening(type: WebhookEvent): SQL {
  return sql`${webhooks.disabledReason} IS NULL AND instr(${webhooks.events}, ${JSON.stringify(type)})`;
}

/** Belongs in the transaction that causes the events, so that none is lost. For an app with no webhook it writes nothing. */
export function raise(core: Core, appId: string, type: WebhookEvent, events: SQL | object[]): Statement {
  const selected = Array.isArray(events) ? sql`SELECT value AS data FROM ${rowsOf(events)}` : events;
  return insertMessages(core, sql`${webhooks.appId} = ${appId} AND ${listening(type)}`, type, selected);
}

/** For all of a team's apps. Raising it again with the same `once` adds nothing. */
export function raiseForTeam(core: Core, teamId: string, type: WebhookEvent, event: object, once: string): Statement {
  const hooks = sql`${webhooks.appId} IN (SELECT ${apps.id} FROM ${apps}
    WHERE ${apps.teamId} = ${teamId} AND ${apps.deletedAt} IS NULL) AND ${listening(type)}`;
  return insertMessages(core, hooks, type, sql`SELECT ${JSON.stringify(event)} AS data`, once);
}

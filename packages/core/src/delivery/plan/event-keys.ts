import { LIMITS } from "@shirase/contract/limits";
import { type SQL, sql } from "drizzle-orm";
import { usage } from "../../apps/schema.ts";
import { eventKeys } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { ensure, type Statement, selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { bare, chunked, excluded, rowsOf } from "../../platform/sql.ts";
import { utcMonth } from "../../platform/time.ts";
import type { NotificationRow } from "../store/schema.ts";
import type { Target } from "../store/source.ts";

type Event = [recipient: string, eventKey: string];

function eventOf({ userId, subscriptionId, message }: Target, messages: Message[]): Event | undefined {
  const eventKey = messages[message]?.eventKey;
  return eventKey === undefined
    ? undefined
    : [userId === null ? `device:${subscriptionId}` : `user:${userId}`, eventKey];
}

function eventsOf(targets: Target[], messages: Message[]): Event[][] {
  return chunked(targets.map((target) => eventOf(target, messages)).filter((event) => event !== undefined));
}

function takenByOthers({ id, appId }: NotificationRow, events: Event[]): SQL<{ recipient: string; eventKey: string }> {
  return sql`SELECT ${eventKeys.recipient}, ${eventKeys.eventKey} FROM ${rowsOf(events)} CROSS JOIN ${eventKeys}
    ON ${eventKeys.appId} = ${appId} AND ${eventKeys.recipient} = value ->> 0 AND ${eventKeys.eventKey} = value ->> 1
    WHERE ${eventKeys.notificationId} <> ${id}`;
}

/** The targets that have not had their message's event from another notification. */
export async function withoutRepeats(
  core: Core,
  notification: NotificationRow,
  messages: Message[],
  targets: Target[],
): Promise<Target[]> {
  const rows = await selectAll(
    core,
    eventsOf(targets, messages).map((events) => takenByOthers(notification, events)),
  );
  const taken = new Set(rows.map(({ recipient, eventKey }) => JSON.stringify([recipient, eventKey])));
  return taken.size === 0 ? targets : targets.filter((target) => !taken.has(JSON.stringify(eventOf(target, messages))));
}

/** Of two notifications that race for an event, the second fails here and plans its page again. */
export function claimEvents(
  core: Core,
  notification: NotificationRow,
  messages: Message[],
  targets: Target[],
): Statement[] {
  const { appId, recipient, eventKey, notificationId, brief, createdAt } = eventKeys;
  const [{ teamId }, month] = [notification, utcMonth(core.now())];
  const { limits, plan } = teamStates;
  const hasLimit = sql`iif(${limits} IS NULL, ${plan} <> 'unlimited', ${limits} ->> 'monthlySends' IS NOT NULL)`;
  const overLimit = sql`(SELECT nullif(${usage.eventKeys} > ${LIMITS.longEventKeys}, false) FROM ${usage}
    CROSS JOIN ${teamStates} ON ${teamStates.id} = ${usage.teamId} AND ${hasLimit}
    WHERE ${usage.teamId} = ${teamId} AND ${usage.month} = ${month})`;
  return eventsOf(targets, messages).flatMap((events) => [
    ensure("eventKeysFree", sql`NOT EXISTS (${takenByOthers(notification, events)})`),
    sql`INSERT INTO ${usage} (${bare(usage.teamId, usage.month, usage.eventKeys)})
        VALUES (${teamId}, ${month}, ${new Set(events.map((event) => JSON.stringify(event))).size})
        ON CONFLICT DO UPDATE SET ${bare(usage.eventKeys)} = ${usage.eventKeys} + ${excluded(usage.eventKeys)}`,
    sql`INSERT OR IGNORE INTO ${eventKeys} (${bare(appId, recipient, eventKey, notificationId, brief, createdAt)})
        SELECT ${notification.appId}, value ->> 0, value ->> 1, ${notification.id}, ${overLimit}, ${core.now()}
        FROM ${rowsOf(events)}`,
  ]);
}

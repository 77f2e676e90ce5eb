import { LIMITS } from "@shirase/contract/limits";
import { type SQL, sql } from "drizzle-orm";
import { subscriptions } from "../../audience/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import { bare, rowsOf } from "../../platform/sql.ts";
import { STORED } from "./deliveries.ts";
import { formerDevices, namedRecipients } from "./recipient-schema.ts";
import { batches, type NotificationRow, notifications } from "./schema.ts";

export const userRecipient = (userId: string): string => `user:${userId}`;
export const endpointRecipient = (endpoint: string): string => `endpoint:${endpoint}`;

type Indexed = Pick<NotificationRow, "id" | "appId" | "kind" | "source">;

function insertNamed({ id, appId }: Pick<Indexed, "id" | "appId">, recipients: SQL): Statement {
  const columns = bare(namedRecipients.appId, namedRecipients.recipient, namedRecipients.notificationId);
  return sql`INSERT OR IGNORE INTO ${namedRecipients} (${columns})
    SELECT ${appId}, recipient, ${id} FROM (${recipients})`;
}

/**
 * Indexes whoever a send names and has no delivery for. It runs with the last page of the plan, and also at acceptance
 * where some of it is scheduled. A schedule's runs are left out: they would repeat the same rows every day.
 */
export function indexNamedRecipients(notification: Indexed): Statement[] {
  const { id, appId, kind, source } = notification;
  if (kind !== "send" && kind !== "bulk") return [];
  // The names come from the stored row, so that a user who was erased meanwhile is not written back.
  const named = (path: string): SQL => sql`json_each(
    (SELECT ${notifications.source} FROM ${notifications} WHERE ${notifications.id} = ${id}), ${path}) AS named`;
  const planned = (field: SQL): SQL => sql`(SELECT ${field} FROM ${batches} CROSS JOIN ${STORED.rows}
    WHERE ${batches.notificationId} = ${id} AND ${field} IS NOT NULL)`;
  const users = (path: string, userId: SQL): SQL => sql`SELECT ${userRecipient("")} || ${userId} AS recipient
    FROM ${named(path)} WHERE ${userId} <> '' AND ${userId} NOT IN ${planned(STORED.userId)}`;
  const endpoints = sql`SELECT ${endpointRecipient("")} || named.value AS recipient FROM ${named("$.audience.endpoints")}
    WHERE NOT EXISTS (SELECT 1 FROM ${subscriptions} WHERE ${subscriptions.appId} = ${appId}
      AND ${subscriptions.endpoint} = named.value AND +${subscriptions.id} IN ${planned(STORED.subscriptionId)})`;
  const devices = sql`SELECT named.value AS recipient FROM ${named("$.audience.subscriptionIds")}
    WHERE named.value NOT IN ${planned(sql`'sub_' || (${STORED.subscriptionId})`)}`;
  const excepted = sql`SELECT ${userRecipient("")} || named.value AS recipient FROM ${named("$.audience.exceptUserIds")}`;

  const audience = source.kind === "audience" ? source.audience : undefined;
  return [
    source.kind === "personal" && users("$.sends", sql`(named.value ->> 'userId')`),
    audience?.kind === "users" && users("$.audience.userIds", sql`named.value`),
    audience?.kind === "endpoints" && endpoints,
    audience?.kind === "subscriptions" && devices,
    audience?.exceptUserIds && excepted,
  ].flatMap((recipients) => (recipients ? insertNamed(notification, recipients) : []));
}

/** For the users whose message a bulk drops at acceptance, because they have had its event. */
export function indexRepeatedUsers(notification: Pick<Indexed, "id" | "appId">, userIds: string[]): Statement[] {
  if (userIds.length === 0) return [];
  return [insertNamed(notification, sql`SELECT value AS recipient FROM ${rowsOf(userIds.map(userRecipient))}`)];
}

/** The `id` of each device that the user has, or had within the reach of the logs. */
export function devicesEverOf(appId: string, userId: string): SQL<{ id: number }> {
  return sql`SELECT ${subscriptions.id} AS id FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.userId} = ${userId}
    UNION SELECT ${formerDevices.subscriptionId} FROM ${formerDevices}
    WHERE ${formerDevices.appId} = ${appId} AND ${formerDevices.userId} = ${userId}`;
}

export function leftTooManyDevices(appId: string, userIds: string[]): SQL {
  return sql`EXISTS (SELECT 1 FROM ${rowsOf(userIds)} AS named WHERE (SELECT true FROM ${formerDevices}
    WHERE ${formerDevices.appId} = ${appId} AND ${formerDevices.userId} = named.value
    LIMIT 1 OFFSET ${LIMITS.formerDevicesPerUser - 1}))`;
}

/** One step. A former device stays while its app has a notification from before it left. */
export function pruneFormerDevices(cutoff: number, now: number, limit: number): SQL[] {
  const old = sql`rowid IN (SELECT rowid FROM ${formerDevices} WHERE ${formerDevices.neededAt} < ${cutoff}
    ORDER BY ${formerDevices.neededAt} LIMIT ${limit})`;
  const needed = sql`coalesce(${formerDevices.leftAt} >= (SELECT ${notifications.createdAt} FROM ${notifications}
    WHERE ${notifications.appId} = ${formerDevices.appId} ORDER BY ${notifications.id} LIMIT 1), false)`;
  return [
    sql`DELETE FROM ${formerDevices} WHERE ${old} AND NOT ${needed} RETURNING 1`,
    sql`UPDATE ${formerDevices} SET ${bare(formerDevices.neededAt)} = ${now} WHERE ${old} AND ${needed} RETURNING 1`,
  ];
}

import { type SQL, sql } from "drizzle-orm";
import type { Statement } from "../platform/commit.ts";
import { among, rowsOf } from "../platform/sql.ts";

export const tagLabel = (tag: string): string => `tag:${tag}`;
export const topicLabel = (topic: string): string => `topic:${topic}`;

export function devicesOf(appId: string, userIds: string[]): SQL {
  return sql`SELECT s.id FROM ${rowsOf(userIds)} AS named CROSS JOIN subscriptions AS s ON s.appId = ${appId} AND s.userId = named.value`;
}

export function devicesAt(appId: string, endpoints: string[]): SQL {
  return sql`SELECT s.id FROM ${rowsOf(endpoints)} AS named CROSS JOIN subscriptions AS s ON s.appId = ${appId} AND s.endpoint = named.value`;
}

/** Writes the labels of the selected subscriptions anew, from their rows and their users'. */
export function reindexDevices(ids: SQL): Statement[] {
  return [
    sql`DELETE FROM subscriptionLabels WHERE subscriptionId IN (${ids})`,
    sql`INSERT OR IGNORE INTO subscriptionLabels (appId, label, subscriptionId)
        WITH device AS (SELECT * FROM subscriptions WHERE id IN (${ids}))
        SELECT appId, 'topic:' || value, device.id FROM device, json_each(device.topics)
        UNION ALL SELECT appId, 'tag:' || value, device.id FROM device, json_each(device.tags)
        UNION ALL SELECT device.appId, 'tag:' || value, device.id
          FROM device CROSS JOIN users ON users.appId = device.appId AND users.id = device.userId, json_each(users.tags)`,
  ];
}

/** Comes before the users' rows change, since their tags are what finds the index's rows. */
export function unindexUsers(appId: string, userIds: string[]): Statement {
  return sql`DELETE FROM userTags WHERE rowid IN (SELECT userTags.rowid FROM users CROSS JOIN json_each(users.tags) AS own
    CROSS JOIN userTags ON userTags.appId = users.appId AND tag = own.value AND userId = users.id
    WHERE users.appId = ${appId} AND ${among(sql`users.id`, userIds)})`;
}

export function reindexUsers(appId: string, userIds: string[]): Statement[] {
  if (userIds.length === 0) return [];
  return [
    sql`INSERT INTO userTags (appId, tag, userId) SELECT appId, value, users.id FROM users, json_each(users.tags)
        WHERE appId = ${appId} AND ${among(sql`users.id`, userIds)}`,
    ...reindexDevices(devicesOf(appId, userIds)),
  ];
}

export function noteZones(appId: string, rows: { timezone: string | null }[]): Statement[] {
  const zones = [...new Set(rows.flatMap(({ timezone }) => timezone ?? []))];
  if (zones.length === 0) return [];
  return [sql`INSERT OR IGNORE INTO appZones (appId, timezone) SELECT ${appId}, value FROM ${rowsOf(zones)}`];
}

/** A user comes to exist the first time its id is named. */
export function nameUsers(appId: string, userIds: string[], now: number): Statement[] {
  if (userIds.length === 0) return [];
  return [
    sql`INSERT OR IGNORE INTO users (appId, id, createdAt) SELECT ${appId}, value, ${now} FROM ${rowsOf(userIds)}`,
  ];
}

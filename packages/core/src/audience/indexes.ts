import { and, eq, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Statement } from "../platform/commit.ts";
import { among, bare, rowsOf } from "../platform/sql.ts";
import { appZones, subscriptionLabels, subscriptions, users, userTags } from "./schema.ts";

export const tagLabel = (tag: string): string => `tag:${tag}`;
export const topicLabel = (topic: string): string => `topic:${topic}`;

/** The name under which `devicesOf` and `devicesAt` read subscriptions, for a WHERE after them. */
export const device = alias(subscriptions, "s");
export const user = alias(users, "u");

function devicesNamed(appId: string, column: "userId" | "endpoint", names: string[]): SQL {
  return sql`SELECT ${device.id} FROM ${rowsOf(names)} AS named CROSS JOIN ${subscriptions} AS ${device}
    ON ${device.appId} = ${appId} AND ${device[column]} = named.value`;
}

export function devicesOf(appId: string, userIds: string[]): SQL {
  return devicesNamed(appId, "userId", userIds);
}

export function devicesAt(appId: string, endpoints: string[]): SQL {
  return devicesNamed(appId, "endpoint", endpoints);
}

export function usersNamed(appId: string, userIds: string[]): SQL {
  return sql`${and(eq(users.appId, appId), among(users.id, userIds))}`;
}

export function unindexDevices(ids: SQL): Statement {
  return sql`DELETE FROM ${subscriptionLabels} WHERE ${subscriptionLabels.subscriptionId} IN (${ids})`;
}

/** Writes the labels of the selected subscriptions anew, from their rows and their users'. */
export function reindexDevices(ids: SQL): Statement[] {
  const { appId, label, subscriptionId } = subscriptionLabels;
  const labels = (prefix: string): SQL => sql`SELECT ${device.appId}, ${prefix} || value, ${device.id} FROM ${device}`;
  return [
    unindexDevices(ids),
    sql`INSERT OR IGNORE INTO ${subscriptionLabels} (${bare(appId, label, subscriptionId)})
      WITH ${device} AS (SELECT * FROM ${subscriptions} WHERE ${subscriptions.id} IN (${ids}))
      ${labels(topicLabel(""))}, json_each(${device.topics})
      UNION ALL ${labels(tagLabel(""))}, json_each(${device.tags})
      UNION ALL ${labels(tagLabel(""))} CROSS JOIN ${users}
        ON ${users.appId} = ${device.appId} AND ${users.id} = ${device.userId}, json_each(${users.tags})`,
  ];
}

/** Comes before the users' rows change, since their tags are what finds the index's rows. */
export function unindexUsers(appId: string, userIds: string[]): Statement {
  return sql`DELETE FROM ${userTags} WHERE rowid IN (
    SELECT ${userTags}.rowid FROM ${users} CROSS JOIN json_each(${users.tags}) AS own CROSS JOIN ${userTags}
      ON ${userTags.appId} = ${users.appId} AND ${userTags.tag} = own.value AND ${userTags.userId} = ${users.id}
    WHERE ${usersNamed(appId, userIds)})`;
}

export function reindexUsers(appId: string, userIds: string[]): Statement[] {
  if (userIds.length === 0) return [];
  return [
    sql`INSERT INTO ${userTags} (${bare(userTags.appId, userTags.tag, userTags.userId)})
      SELECT ${users.appId}, value, ${users.id} FROM ${users}, json_each(${users.tags})
      WHERE ${usersNamed(appId, userIds)}`,
    ...reindexDevices(devicesOf(appId, userIds)),
  ];
}

export function noteZones(appId: string, rows: { timezone: string | null }[]): Statement[] {
  const zones = [...new Set(rows.flatMap(({ timezone }) => timezone ?? []))];
  if (zones.length === 0) return [];
  return [
    sql`INSERT OR IGNORE INTO ${appZones} (${bare(appZones.appId, appZones.timezone)})
      SELECT ${appId}, value FROM ${rowsOf(zones)}`,
  ];
}

/** A user comes to exist the first time its id is named. */
export function nameUsers(appId: string, userIds: string[], now: number): Statement[] {
  if (userIds.length === 0) return [];
  return [
    sql`INSERT OR IGNORE INTO ${users} (${bare(users.appId, users.id, users.createdAt)})
      SELECT ${appId}, value, ${now} FROM ${rowsOf(userIds)}`,
  ];
}

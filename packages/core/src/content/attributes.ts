import type { Attributes } from "@shirase/contract/attributes";
import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { subscriptions, users } from "../audience/schema.ts";
import { selectAll } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { among } from "../platform/sql.ts";

export interface HeldAttributes {
  users: Map<string | null, Attributes>;
  devices: Map<number, Attributes>;
}

interface Row {
  userId: string | null;
  deviceId: number | null;
  attributes: string;
}

/** The attributes of those that have any, in one round trip. With no ids it reads nothing. */
export async function readAttributes(
  core: Core,
  appId: string,
  userIds: string[],
  deviceIds: number[],
): Promise<HeldAttributes> {
  const ofUsers = and(eq(users.appId, appId), among(users.id, [...new Set(userIds)]), isNotNull(users.attributes));
  const ofDevices = and(among(subscriptions.id, deviceIds), isNotNull(subscriptions.attributes));
  const queries: SQL<Row>[] = [];
  if (userIds.length > 0)
    queries.push(
      sql`SELECT ${users.id} AS userId, NULL AS deviceId, ${users.attributes} FROM ${users} WHERE ${ofUsers}`,
    );
  if (deviceIds.length > 0) {
    queries.push(sql`SELECT NULL AS userId, ${subscriptions.id} AS deviceId, ${subscriptions.attributes}
      FROM ${subscriptions} WHERE ${ofDevices}`);
  }
  const held: HeldAttributes = { users: new Map(), devices: new Map() };
  for (const { userId, deviceId, attributes } of await selectAll<Row>(core, queries)) {
    if (deviceId === null) held.users.set(userId, JSON.parse(attributes));
    else held.devices.set(deviceId, JSON.parse(attributes));
  }
  return held;
}

/** What a text sees as `user`. */
export function userScope(id: string | null, attributes: Attributes | null | undefined): Attributes | undefined {
  return id === null ? undefined : { ...attributes, id };
}

/** What a text sees as `device`, given the language and the zone that are in force for it. */
export function deviceScope(
  id: number,
  attributes: Attributes | null | undefined,
  { locale, timezone }: { locale: string | null; timezone: string },
): Attributes {
  return { timezone, ...(locale && { locale }), ...attributes, id: `sub_${id}` };
}

import { combinePreferences } from "@shirase/contract/combine-preferences";
import type { Preferences } from "@shirase/contract/preferences";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SubscriptionRow, UserRow } from "./schema.ts";

/* What is in force for a device and its user. Each function in SQL takes the two tables, or aliases of them. */

type Device<Field extends keyof SubscriptionRow> = Pick<SubscriptionRow, Field> | null | undefined;
type User<Field extends keyof UserRow> = Pick<UserRow, Field> | null | undefined;
type Columns<Field extends string> = Record<Field, SQLWrapper>;

/** What someone chose comes before what the browser reports. */
export function pushLocale(device: Device<"locale" | "browserLocale">, user: User<"locale">): string | null {
  return device?.locale ?? user?.locale ?? device?.browserLocale ?? null;
}

export function pushLocaleSql(
  device: Columns<"locale" | "browserLocale">,
  user: Columns<"locale">,
): SQL<string | null> {
  return sql`coalesce(${device.locale}, ${user.locale}, ${device.browserLocale})`;
}

/** An inbox is the user's, so their language comes first. Without a device, the last one that reported stands in. */
export function inboxLocale(
  device: Device<"locale" | "browserLocale">,
  user: User<"locale" | "deviceLocale">,
): string | null {
  return user?.locale ?? (device ? (device.locale ?? device.browserLocale) : user?.deviceLocale) ?? null;
}

export function inboxLocaleSql(
  device: Columns<"locale" | "browserLocale"> | null,
  user: Columns<"locale" | "deviceLocale">,
): SQL<string | null> {
  return sql`coalesce(${user.locale}, ${device ? sql`${device.locale}, ${device.browserLocale}` : user.deviceLocale})`;
}

/** Null where neither has one, and the reminder's or the app's zone applies. */
export function recipientZone(device: Device<"timezone">, user: User<"timezone" | "deviceTimezone">): string | null {
  return user?.timezone ?? device?.timezone ?? user?.deviceTimezone ?? null;
}

export function recipientZoneSql(
  device: Columns<"timezone"> | null,
  user: Columns<"timezone" | "deviceTimezone">,
): SQL<string | null> {
  return sql`coalesce(${user.timezone}, ${device?.timezone ?? sql`NULL`}, ${user.deviceTimezone})`;
}

export function recipientPreferences(device: Device<"preferences">, user: User<"preferences">): Preferences {
  return combinePreferences(device?.preferences ?? {}, user?.preferences);
}

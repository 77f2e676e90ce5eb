import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";
import {
  inboxLocale,
  inboxLocaleSql,
  pushLocale,
  pushLocaleSql,
  recipientPreferences,
  recipientZone,
  recipientZoneSql,
} from "./recipient.ts";

const NO_DEVICE_FIELDS = { locale: null, browserLocale: null, timezone: null };
const NO_USER_FIELDS = { locale: null, deviceLocale: null, timezone: null, deviceTimezone: null };

const CASES = [
  [{ locale: "de", browserLocale: "en" }, { locale: "ja" }, { push: "de", inbox: "ja", zone: null }],
  [{ browserLocale: "en" }, { locale: "ja" }, { push: "ja", inbox: "ja", zone: null }],
  [{ locale: "de", browserLocale: "en" }, { deviceLocale: "fr" }, { push: "de", inbox: "de", zone: null }],
  [{ browserLocale: "en" }, { deviceLocale: "fr" }, { push: "en", inbox: "en", zone: null }],
  [{}, { deviceLocale: "fr", deviceTimezone: "Europe/Paris" }, { push: null, inbox: null, zone: "Europe/Paris" }],
  [null, { deviceLocale: "fr", deviceTimezone: "Europe/Paris" }, { push: null, inbox: "fr", zone: "Europe/Paris" }],
  [{ timezone: "Asia/Seoul" }, { timezone: "Asia/Tokyo" }, { push: null, inbox: null, zone: "Asia/Tokyo" }],
  [{ timezone: "Asia/Seoul" }, { deviceTimezone: "Europe/Paris" }, { push: null, inbox: null, zone: "Asia/Seoul" }],
  [{ browserLocale: "en", timezone: "Asia/Seoul" }, null, { push: "en", inbox: "en", zone: "Asia/Seoul" }],
];

test("the language and zone in force are the same in TypeScript and in SQL", async () => {
  const { db } = (await createWorld()).core;
  const columns = (row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, sql`${value}`]));
  for (const [device, user, expected] of CASES) {
    const zone = recipientZone(device, user);
    expect({ push: pushLocale(device, user), inbox: inboxLocale(device, user), zone }).toEqual(expected);

    const [d, u] = [columns({ ...NO_DEVICE_FIELDS, ...device }), columns({ ...NO_USER_FIELDS, ...user })];
    const row = await db.get(sql`SELECT ${pushLocaleSql(d, u)} AS push, ${inboxLocaleSql(device && d, u)} AS inbox,
      ${recipientZoneSql(device && d, u)} AS zone`);
    expect(row).toEqual(expected);
  }
});

test("a user's preferences hold on each device, and the device's own fill in the rest", () => {
  const quietHours = { start: "22:00", end: "07:00" };
  const device = { preferences: { quietHours, pausedUntil: "2030", categories: { news: false, chat: false } } };
  const user = { preferences: { pausedUntil: "2028", categories: { chat: true } } };
  expect(recipientPreferences(device, user)).toEqual({
    quietHours,
    pausedUntil: "2028",
    categories: { news: false, chat: true },
  });
  expect(recipientPreferences(device, undefined)).toEqual(device.preferences);
});

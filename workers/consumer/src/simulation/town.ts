import type { VirtualDevice } from "../../../../tests/harness/push-service.ts";
import type { TestTenant } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

export const EXPO = "https://expo.example.com";
export const RECEIVER = "https://hooks.example.com/shirase";

/** The last zones to reach a given time of day, so that a send in local time ends within an hour or two. */
export const ZONES = { "Pacific/Pago_Pago": -11, "Etc/GMT+12": -12 };

export interface Device {
  id: number;
  /** Its endpoint or its Expo token. */
  address: string;
  userId: string | null;
  zone: keyof typeof ZONES;
  decrypt?: VirtualDevice["decrypt"];
}

export type Town = Awaited<ReturnType<typeof createTown>>;

/** The users that own the devices of each page. Ana's lie on the first page and on the last. */
const PAGES = [
  ["ana", "ben", "ben:expo", "cy"],
  ["dee", "dee:expo", "eli:expo"],
  ["ana", "fay", null],
];
export const USERS = ["ana", "ben", "cy", "dee", "eli", "fay", "deviceless"];
const CROWD = 1100;

/** What a seed leaves as it found it, or nearly. Every other table is emptied before each. */
const KEPT = `teamStates apps apiKeys vapidKeys subscriptions subscriptionLabels audienceCounts users userTags appZones
  d1_migrations`.split(/\s+/);
const UNDO = [
  "UPDATE subscriptions SET inactiveReason = NULL WHERE inactiveReason = 'gone'",
  "UPDATE apiKeys SET lastUsedAt = NULL",
  "UPDATE users SET appliedRule = 0",
];

const zoneOf = (userId: string | null) => (["ben", "fay"].includes(userId) ? "Etc/GMT+12" : "Pacific/Pago_Pago");

/**
 * The tenants that all seeds share. `shop` has ten devices with 2,000 inactive subscriptions between each few, so a
 * broadcast takes three pages and three batches for ten pushes. `paper` has enough devices to fill its batches.
 */
export async function createTown() {
  const world = await createWorld({ vars: { EXPO_URL: EXPO } });
  world.expectsErrors = true;
  const [shop, paper] = [await world.tenant(), await world.tenant()];
  const browsers: VirtualDevice[] = [];

  for (const userId of USERS) await shop.ok("PUT", `/users/${userId}`, { timezone: zoneOf(userId), tags: ["member"] });
  for (const [page, owners] of PAGES.entries()) {
    if (page > 0) {
      await world.sql(
        `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
         INSERT INTO subscriptions (appId, channel, service, endpoint, inactiveReason, createdAt, updatedAt)
         SELECT ?1, 'webpush', 'fcm', ?2 || ' ' || i, 'replaced', ?3, ?3 FROM n`,
        ...[shop.id, page, world.now],
      );
    }
    for (const [index, owner] of owners.entries()) {
      const [userId, expo] = owner?.split(":") ?? [];
      const endpoint = index % 2 ? "https://web.push.apple.com/{}" : undefined;
      if (expo) await shop.ok("POST", "/subscriptions", { userId, expoToken: `ExponentPushToken[${userId}]` });
      else browsers.push(await shop.subscribe({ userId, endpoint, timezone: zoneOf(userId) }));
    }
  }
  browsers.push(...(await paper.subscribeMany(CROWD)));

  const decrypters = new Map(browsers.map(({ endpoint, decrypt }) => [endpoint, decrypt]));
  const devicesOf = async ({ id }: TestTenant): Promise<Device[]> =>
    (
      await world.sql("SELECT id, endpoint, userId FROM subscriptions WHERE appId = ? AND inactiveReason IS NULL", id)
    ).map(({ id, endpoint, userId }) => ({
      id,
      address: endpoint,
      userId,
      zone: zoneOf(userId),
      decrypt: decrypters.get(endpoint),
    }));
  const tables = await world.sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*'");
  const emptied = tables.filter(({ name }) => !KEPT.includes(name)).map(({ name }) => `DELETE FROM "${name}"`);
  const [{ inboxPruneAt }] = await world.sql("SELECT inboxPruneAt FROM apps");
  const undo = [
    ...UNDO,
    "PRAGMA defer_foreign_keys = on",
    ...emptied,
    `UPDATE apps SET inboxPruneAt = ${inboxPruneAt}`,
  ];
  const start = world.now;

  return {
    world,
    start,
    shop,
    paper,
    shoppers: await devicesOf(shop),
    readers: await devicesOf(paper),
    /** Several queries in one call, which matters when there are thousands of seeds. */
    read: async (...queries: string[]) =>
      (await world.env.DB.batch(queries.map((query) => world.env.DB.prepare(query)))).map(({ results }) => results),
    async reset() {
      Object.assign(world, { now: start, logs: [] });
      Object.assign(world.queues, { waiting: [], sent: [] });
      world.limits.invocations = [];
      await this.read(...undo);
    },
  };
}

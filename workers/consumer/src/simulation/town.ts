import { onTestFinished } from "vitest";
import type { VirtualDevice } from "../../../../tests/harness/push-service.ts";
import type { TestTenant } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

export const EXPO = "https://expo.example.com";
/** The first database holds `shop` and the second `paper`. */
export const SPARE = 3;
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
const KEPT = `subscriptions subscriptionLabels users userTags appZones audienceCounts teamStates apps apiKeys vapidKeys
  d1_migrations`.split(/\s+/);
/** The same, as a move's purge removes them. Those that triggers write to come after those that have the triggers. */
const RESTORED = KEPT.filter((name) => name !== "d1_migrations");
const UNDO = [
  "UPDATE subscriptions SET inactiveReason = NULL WHERE inactiveReason = 'gone'",
  "UPDATE apps SET settings = json_remove(settings, '$.caps')",
  ...["users", "subscriptions"].map((table) => `UPDATE ${table} SET cappedPushes = NULL WHERE cappedPushes NOT NULL`),
  "UPDATE subscriptions SET lastClick = NULL, lastClickedAt = NULL WHERE lastClickedAt NOT NULL OR lastClick NOT NULL",
  "UPDATE apiKeys SET lastUsedAt = NULL",
  "UPDATE users SET appliedRule = 0",
];

const zoneOf = (userId: string | null) => (["ben", "fay"].includes(userId) ? "Etc/GMT+12" : "Pacific/Pago_Pago");

/**
 * The tenants that all seeds share. `shop` has ten devices with 2,000 inactive subscriptions between each few, so a
 * broadcast takes three pages and three batches for ten pushes. `paper` has enough devices to fill its batches.
 */
export async function createTown() {
  const world = await createWorld({ vars: { EXPO_URL: EXPO }, databases: SPARE });
  world.expectsErrors = true;
  const [shop, paper] = [await world.tenant(), await world.tenant({ database: 2 })];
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
  const devicesOf = async ({ id }: TestTenant, database: number): Promise<Device[]> =>
    (
      await world.sqlIn(
        database,
        "SELECT id, endpoint, userId FROM subscriptions WHERE appId = ? AND inactiveReason IS NULL",
        id,
      )
    ).map(({ id, endpoint, userId }) => ({
      id,
      address: endpoint,
      userId,
      zone: zoneOf(userId),
      decrypt: decrypters.get(endpoint),
    }));
  const tables = await world.sql(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'kept_*'",
  );
  const emptied = tables.filter(({ name }) => !KEPT.includes(name)).map(({ name }) => `DELETE FROM "${name}"`);
  const [{ inboxPruneAt }] = await world.sql("SELECT inboxPruneAt FROM apps");
  const undo = [
    ...UNDO,
    "PRAGMA defer_foreign_keys = on",
    ...emptied,
    `UPDATE apps SET inboxPruneAt = ${inboxPruneAt}`,
  ];
  const start = world.now;

  /** Several queries in one call, which matters when there are thousands of seeds. */
  async function read(database: number, ...queries: string[]) {
    const db = world.control.databases.get(database);
    return (await db.batch(queries.map((query) => db.prepare(query)))).map(({ results }) => results);
  }
  await read(
    1,
    ...RESTORED.flatMap((name) => [
      `DROP TABLE IF EXISTS kept_${name}`,
      `CREATE TABLE kept_${name} AS SELECT * FROM ${name}`,
    ]),
  );
  // Later test files share this database, and one of them checks its list of tables.
  onTestFinished(async () => {
    await read(1, ...RESTORED.map((name) => `DROP TABLE kept_${name}`));
  });

  async function moveShopBack() {
    const clear = (names: string[]) => [
      "PRAGMA defer_foreign_keys = on",
      ...names.map((name) => `DELETE FROM ${name}`),
    ];
    const logging = await world.sql("SELECT name FROM sqlite_master WHERE name GLOB 'move_*'");
    await read(SPARE, ...clear(RESTORED), ...emptied);
    await read(
      1,
      ...logging.map(({ name }) => `DROP TRIGGER "${name}"`),
      ...RESTORED.flatMap((name) => [...clear([name]), `INSERT INTO ${name} SELECT * FROM kept_${name}`]),
    );
    await world.sql('UPDATE teams SET "database" = 1, movingTo = NULL WHERE id = ?', shop.teamId);
    await world.sql("DELETE FROM usedDatabases WHERE dedicated");
    await world.sql("DELETE FROM moves");
  }
  let used = [1, 2];

  return {
    world,
    start,
    shop,
    paper,
    shoppers: await devicesOf(shop, 1),
    readers: await devicesOf(paper, 2),
    read,
    /** Undoes the last seed, and notes the databases that the next will use. */
    async reset(databases: number[]) {
      // A new `env` is a new isolate, which has cached no team's place.
      Object.assign(world, { now: start, logs: [], env: { ...world.env } });
      Object.assign(world.queues, { waiting: [], sent: [] });
      world.limits.invocations = [];
      if (used.includes(SPARE)) await moveShopBack();
      for (const database of used.filter((each) => each !== SPARE)) await read(database, ...undo);
      used = databases;
    },
  };
}

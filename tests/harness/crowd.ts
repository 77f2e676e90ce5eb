import { SCATTERED } from "@shirase/core/delivery/store/batch-ranges";
import { DAY, type World } from "./world.ts";

/** The devices that a test registers before `addCrowd` get ids just above this, in the middle of the crowd's. */
const MIDDLE = 100_000;
/** One for each hour of the day. */
const ZONES = Array.from({ length: 24 }, (_, index) => `Etc/GMT${index < 12 ? "-" : "+"}${Math.abs(index - 12)}`);

/** Call it before the first device is registered. */
export function leaveRoomForCrowd(world: World) {
  return world.sql(`INSERT INTO sqlite_sequence (name, seq) VALUES ('subscriptions', ${MIDDLE})`);
}

/** Inserts `count` copies of the table's first row. `changed` holds SQL for some columns, in which `i` counts from 1. */
export async function copyRows(world: World, table: string, count: number, changed: Record<string, unknown>) {
  const [row] = await world.sql(`SELECT * FROM ${table} LIMIT 1`);
  const values = Object.keys(row).map((column) => changed[column] ?? `"${column}"`);
  await world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO ${table} SELECT ${values} FROM (SELECT * FROM ${table} ORDER BY rowid LIMIT 1), n`);
}

/**
 * Gives a furnished tenant, the only one in its database, `size` more of everything: users with a device each, single
 * sends, reminders' batches, scheduled sends and so on. The users have paused, so a send to them encrypts nothing.
 */
export async function addCrowd(world: World, app, size: number) {
  const copy = (table: string, changed: Record<string, unknown>, count = size) =>
    copyRows(world, table, count, changed);
  const deviceOf = (i: string) => `(${MIDDLE - size / 2} + ${i} + iif(${i} > ${size / 2}, 100, 0))`;
  const userOf = (i: string) => `printf('other%05d', ${i})`;
  const [device, user] = [deviceOf("i"), userOf("i")];
  const far = `${world.now + 30 * DAY} + i * 60000`;
  const zone = `'${JSON.stringify(ZONES)}' ->> (i % 24)`;

  await copy("users", {
    id: user,
    unread: 0,
    appliedRule: 0,
    deviceTimezone: zone,
    tags: `'["common"]'`,
    preferences: `'{"pausedUntil":"9999-01-01T00:00:00.000Z"}'`,
  });
  await copy("userTags", { userId: user, tag: "'common'" });
  await copy("appZones", { timezone: zone }, ZONES.length);
  await copy("subscriptions", {
    id: device,
    endpoint: `'https://fcm.googleapis.com/fcm/send/' || ${user}`,
    userId: user,
    deviceId: user,
    timezone: zone,
    tags: "json_array('group' || (i % 50))",
    topics: `'["news"]'`,
    inactiveReason: "iif(i % 5, NULL, 'gone')",
  });
  for (const label of ["'tag:common'", "'tag:group' || (i % 50)", "'topic:news'"])
    await copy("subscriptionLabels", { subscriptionId: device, label });

  const idOf = (kind: string, i = "i") => `printf('ntf_00%05d${kind}', ${i})`;
  const sendTo = (audience: string) => `json_object('kind', 'audience', 'audience', ${audience})`;
  const toUser = sendTo(`json_object('kind', 'users', 'userIds', json_array(${user}))`);
  const message = `'{"content":{"title":"Hello","body":"World"},"ttl":3600,"personal":true}'`;
  const done = { finishedAt: world.now, dueAt: "NULL", sweepAt: "NULL" };
  const delivery = (id: unknown, userId: string) =>
    `json_array(${id}, ${userId}, 0, 'sent', 'accepted', 1, 0, 0, 3600000, 201, NULL, NULL)`;
  const batch = (rows: string) => ({ deliveries: `json_object('version', 1, 'rows', ${rows})`, ...done });

  // A user's devices can lie far apart.
  const opposite = `(${size + 1} - i)`;
  const [low, high] = [`min(i, ${opposite})`, `max(i, ${opposite})`];
  const range = { firstSubscriptionId: deviceOf(low), lastSubscriptionId: deviceOf(high) };
  await copy("notifications", { id: idOf("single"), source: toUser, message, idempotencyKey: user, ...done });
  await copy("batches", {
    ...batch(`json_array(${delivery(deviceOf(low), user)}, ${delivery(deviceOf(high), user)})`),
    ...{ ...range, id: "NULL", notificationId: idOf("single"), span: 1 },
  });

  const own = delivery(app.device.id.slice("sub_".length), `'${app.userId}'`);
  const between = `json(iif(i % 50, ${delivery(device, user)}, ${own}))`;
  const reminded = `${delivery(deviceOf(low), userOf(low))}, ${between}, ${delivery(deviceOf(high), userOf(high))}`;
  await copy("reminders", { id: "NULL", userId: user, nextAt: far });
  await copy("notifications", {
    ...{ id: idOf("reminder"), kind: "'reminder'", occurrence: "'reminders:' || i", ...done },
    ...{ source: `'{"kind":"reminders"}'`, message: "NULL" },
  });
  await copy("batches", {
    ...batch(`json_array(${reminded})`),
    ...{ ...range, id: "NULL", notificationId: idOf("reminder"), span: SCATTERED },
    messages: `json_array(json(${message}))`,
  });

  const [broadcasts, width] = [5, 500];
  const [broadcast, before] = [`((i - 1) / ${size / width} + 1)`, `((i - 1) % ${size / width} * ${width})`];
  const nth = `(${before} + key + 1)`;
  const rows = `json((SELECT json_group_array(${delivery(deviceOf(nth), userOf(nth))})
    FROM json_each('${JSON.stringify(Array(width).fill(0))}')))`;
  await copy("notifications", { id: idOf("broadcast"), planned: size, sent: size, ...done }, broadcasts);
  const wide = { firstSubscriptionId: deviceOf(`(${before} + 1)`), lastSubscriptionId: deviceOf(`(${before} + 500)`) };
  await copy(
    "batches",
    { ...batch(rows), ...wide, id: "NULL", notificationId: idOf("broadcast", broadcast), span: 4096 },
    (broadcasts * size) / width,
  );

  await copy("notifications", {
    ...{ id: idOf("scheduled"), source: toUser, message, startAt: far, dueAt: far, sweepAt: far },
    ...{ firedAt: "NULL", finishedAt: "NULL", month: "NULL", planned: 0, failed: 0, entries: 0 },
  });
  await world.sql(`INSERT INTO namedRecipients (appId, recipient, notificationId)
    SELECT appId, 'user:' || (source ->> '$.audience.userIds[0]'), id FROM notifications WHERE id GLOB '*scheduled'`);

  await copy("deadLetters", { id: "'dead_0' || i", notificationId: idOf("single"), replayedAt: 1 });
  await copy("eventKeys", { recipient: `'user:' || ${user}` });
  await copy("inboxContents", { id: user });
  await copy("inboxEntries", { id: "1000 + i", userId: user, contentId: user });
  await copy("entryResources", { userId: user, entryId: "1000 + i" });
  await copy("resourceRules", { id: "NULL", userId: user, resource: "'crowded'" });
  await copy("resourceRules", { id: "NULL", resource: "'document' || i" });
  await copy("resourceResolutions", { resource: "'document' || i" });
  await copy("webhookMessages", { id: "'msg_00' || i", data: `json_object('userId', ${user})` });
  return { broadcastId: "ntf_0000001broadcast" };
}

import { Filter } from "@shirase/contract/filters";
import { openTeamById } from "@shirase/core/apps/team-state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld, DAY } from "../../../../tests/harness/world.ts";
import { askFilters } from "./ask-filters.ts";
import { toAudience } from "./audience.ts";
import { walkDevices } from "./walk.ts";

const NOW = Date.parse("2027-03-10T12:00:00Z");
const ago = (days: number) => NOW - days * DAY;
const isoAgo = (days: number) => new Date(ago(days)).toISOString();
const oneOf = fc.constantFrom;
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 4 });

const NAMES = ["plan", 'a."b\\[0]', "年齢"];
const VALUES = [
  ...["pro", "Pro", "", "1", "true", "now", "12:00", "2461470", "é'\"\\", "2027-03-09", "2027-03-09T21:00:00+09:00"],
  ...[isoAgo(1), isoAgo(8), isoAgo(-3), 0, 1, 17.5, -3, 1e21, true, false],
];
const TEXTS = {
  country: ["DE", "JP"],
  locale: ["de", "de-DE", "den", "ja"],
  timezone: ["Europe/Berlin", "Asia/Tokyo"],
  service: ["fcm", "apple"],
};
const USERS = ["ana", "bo", "cy", "di", "ed", "flo"];
const DAYS = [0, 1, 7, 8];
const SPANS = [86_400, 7 * 86_400];

const labels = fc.subarray(["a", "b"]);
const attributes = maybe(fc.dictionary(oneOf(...NAMES), oneOf(...VALUES), { minKeys: 1 }));
const events = fc.array(fc.record({ name: oneOf("buy", "view"), at: oneOf(...DAYS).map(ago) }), { maxLength: 4 });
const [locale, timezone] = [maybe(oneOf(...TEXTS.locale)), maybe(oneOf(...TEXTS.timezone))];
const time = oneOf(...DAYS).map(ago);

const aUser = fc.record({ tags: labels, attributes, locale, timezone, events });
const aDevice = fc.record({
  // The last user has no device.
  userId: maybe(oneOf(...USERS.slice(0, -1))),
  ...{ tags: labels, topics: labels, attributes, locale, browserLocale: locale, timezone, events },
  ...{ country: maybe(oneOf(...TEXTS.country)), service: oneOf(...TEXTS.service) },
  ...{ createdAt: time, lastSeenAt: maybe(time), lastClickedAt: maybe(time) },
  inactiveReason: oneOf(null, null, null, "gone"),
});

const on = (fields: string[], ops: string[], value?) =>
  fc.record({ field: oneOf(...fields), op: oneOf(...ops), ...(value && { value }) });
const ATTRIBUTES = NAMES.flatMap((name) => [`user.${name}`, `device.${name}`]);
const TIMES = ["subscribedAt", "lastSeenAt", "lastClickedAt"];
const ORDER = ["lt", "lte", "gt", "gte"];
const condition = fc.oneof(
  fc.record({ tag: oneOf("a", "b") }),
  fc.record({ topic: oneOf("a", "b") }),
  fc.record(
    { event: oneOf("buy", "view"), within: oneOf(...SPANS), atLeast: oneOf(1, 2, 3) },
    { requiredKeys: ["event"] },
  ),
  { arbitrary: on(ATTRIBUTES, ["eq", "ne"], oneOf(...VALUES)), weight: 3 },
  { arbitrary: on(ATTRIBUTES, ORDER, oneOf(...VALUES.filter((value) => typeof value !== "boolean"))), weight: 2 },
  { arbitrary: on(ATTRIBUTES, ["in"], fc.subarray(VALUES, { minLength: 1 })), weight: 2 },
  on(ATTRIBUTES, ["contains"], oneOf("ro", "1", "P", "'")),
  on([...ATTRIBUTES, ...TIMES], ["within"], oneOf(...SPANS)),
  on([...ATTRIBUTES, ...TIMES, ...Object.keys(TEXTS)], ["exists"]),
  on(TIMES, ["eq", "ne", ...ORDER], oneOf(...DAYS).map(isoAgo)),
  on(Object.keys(TEXTS), ["contains"], oneOf("e", "E")),
  ...Object.entries(TEXTS).map(([field, values]) =>
    fc.oneof(on([field], ["eq", "ne"], oneOf(...values)), on([field], ["in"], fc.subarray(values, { minLength: 1 }))),
  ),
);
const { filter: aFilter } = fc.letrec((inner) => {
  const group = fc.array(inner("filter"), { minLength: 1, maxLength: 3 });
  const nested = [{ all: group }, { any: group }, { not: inner("filter") }].map((form) => fc.record(form));
  return { filter: fc.oneof({ maxDepth: 3 }, { arbitrary: condition, weight: 3 }, ...nested) };
});

/** The language as docs/segments.md states it. `device` is undefined for a user who has none. */
function evaluate(filter, device, user): boolean {
  const inner = (each) => evaluate(each, device, user);
  if (filter.all) return filter.all.every(inner);
  if (filter.any) return filter.any.some(inner);
  if (filter.not) return !inner(filter.not);
  if (filter.tag) return [device, user].some((owner) => owner?.tags.includes(filter.tag));
  if (filter.topic) return device?.topics.includes(filter.topic) ?? false;
  if (filter.event) {
    const since = filter.within ? NOW - filter.within * 1000 : 0;
    const done = [device, user].flatMap((owner) => owner?.events ?? []);
    return done.filter(({ name, at }) => name === filter.event && at >= since).length >= (filter.atLeast ?? 1);
  }
  const { field, op } = filter;
  if (op === "ne") return !inner({ ...filter, op: "eq" });
  if (op === "in") return filter.value.some((value) => inner({ field, op: "eq", value }));
  const [, owner, name] = /^(user|device)\.(.*)/.exec(field) ?? [];
  const held = owner
    ? { user, device }[owner]?.attributes?.[name]
    : {
        ...device,
        locale: device?.locale ?? user?.locale ?? device?.browserLocale,
        timezone: user?.timezone ?? device?.timezone,
        subscribedAt: device?.createdAt,
      }[field];
  if (held === undefined || held === null) return false;
  if (op === "exists") return true;
  if (op === "within") {
    const at = owner ? (/^\d{4}-/.test(held) ? Date.parse(held) : Number.NaN) : held;
    return at >= NOW - filter.value * 1000 && at <= NOW;
  }
  const value = TIMES.includes(field) ? Date.parse(filter.value) : filter.value;
  if (typeof held !== typeof value) return false;
  if (op === "contains") return held.includes(value);
  if (op === "eq") return held === value || (field === "locale" && held.startsWith(`${value}-`));
  return { lt: held < value, lte: held <= value, gt: held > value, gte: held >= value }[op];
}

async function populate(seed: number) {
  const world = await createWorld();
  world.now = NOW;
  const app = await world.tenant();
  const insert = (table: string, row: object) =>
    world.sql(
      `INSERT INTO ${table} (appId, ${Object.keys(row)}) VALUES (?, ${Object.keys(row).map(() => "?")})`,
      app.id,
      ...Object.values(row).map((value) => (value && typeof value === "object" ? JSON.stringify(value) : value)),
    );
  const users = fc.sample(aUser, { seed, numRuns: USERS.length }).map((user, at) => ({ ...user, id: USERS[at] }));
  const devices = fc.sample(aDevice, { seed, numRuns: 24 }).map((device, at) => ({ ...device, id: at + 1 }));
  for (const { events: _, ...user } of users) await insert("users", { ...user, createdAt: NOW });
  for (const { events: _, ...device } of devices) {
    await insert("subscriptions", { ...device, channel: "webpush", endpoint: `e${device.id}`, updatedAt: NOW });
    const tags = new Set([...device.tags, ...(users.find(({ id }) => id === device.userId)?.tags ?? [])]);
    for (const label of [...[...tags].map((tag) => `tag:${tag}`), ...device.topics.map((topic) => `topic:${topic}`)])
      await insert("subscriptionLabels", { label, subscriptionId: device.id });
  }
  for (const [kind, owners] of Object.entries({ user: users, device: devices }))
    for (const { id, events } of owners)
      for (const { name, at } of events)
        await insert("trackedEvents", { person: `${kind}:${id}`, name, createdAt: at });
  return { app, core: await openTeamById(world.control, app.teamId), users, devices };
}

test.each([1, 2])("the SQL agrees with a plain evaluator, of devices, users and audiences (seed %i)", async (seed) => {
  const { app, core, users, devices } = await populate(seed);
  const userOf = ({ userId }) => users.find(({ id }) => id === userId);
  const active = devices.filter(({ inactiveReason }) => !inactiveReason);
  let divided = 0;

  for (const filter of fc.sample(aFilter, { seed, numRuns: 150 }).map((each) => Filter.parse(each))) {
    const holdsOn = (device) => evaluate(filter, device, userOf(device));
    const holdsFor = (user) => {
      const own = active.filter(({ userId }) => userId === user.id);
      return own.length > 0 ? own.some(holdsOn) : evaluate(filter, undefined, user);
    };
    const people = [...devices.map(({ id }) => ({ subscriptionId: id })), ...users.map(({ id }) => ({ userId: id }))];
    const answers = await askFilters(
      core,
      app.id,
      people.map((person) => ({ ...person, filter })),
    );
    expect(answers, JSON.stringify(filter)).toEqual([...devices.map(holdsOn), ...users.map(holdsFor)]);

    const page = await walkDevices(core, { appId: app.id, audience: toAudience({ to: { where: filter } }) }, 0, 100);
    const reached = page.flatMap(({ id, wanted }) => (wanted ? id : []));
    expect(reached, JSON.stringify(filter)).toEqual(active.filter(holdsOn).map(({ id }) => id));
    if (reached.length > 0 && reached.length < active.length) divided++;
  }
  expect(divided).toBeGreaterThan(80);
});

import { createKey } from "@shirase/core/apps/api-keys";
import { createApp } from "@shirase/core/apps/apps";
import { openTeamById } from "@shirase/core/apps/team-state";
import { shareDatabase } from "@shirase/core/control/placement";
import { teams } from "@shirase/core/control/schema";
import type { Push } from "@shirase/core/delivery/send/channel";
import { transact } from "@shirase/core/platform/commit";
import type { Control } from "@shirase/core/platform/core";
import { newId } from "@shirase/core/platform/ids";
import { MINUTE } from "@shirase/core/platform/time";
import type { ModelResult, Scenario } from "../../rig/assumptions.ts";
import { createClock } from "./clock.ts";
import { modelThread } from "./database.ts";
import { modelPlatform, type Setting } from "./platform.ts";

/** The first reminder is due five seconds into the load. */
const START = Date.parse("2027-03-10T11:59:55Z");
const REMINDERS = 10;
const LONGEST = 120 * MINUTE;

const BULK_SIZE = 100;
/** The busy team's client keeps so many requests open. */
const REQUESTS_AT_ONCE = 32;
const ROWS_PER_STATEMENT = 20_000;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** A team with one app, whose first `users` devices each have a user named by their number. Gives its key. */
async function addTeam(control: Control, db: D1Database, devices: number, users: number): Promise<string> {
  const [id, now] = [newId("team", control.now()), control.now()];
  const team = control.db.insert(teams).values({ id, name: "Team", plan: "unlimited", database: 1, createdAt: now });
  await transact(control, [...shareDatabase(control, 1), team]);
  const app = await createApp(control, id, { name: "Shop", siteUrl: "https://shop.example.com/" });
  const serial = (from: number, to: number): string =>
    `WITH RECURSIVE serial(n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM serial WHERE n < ${to - 1})`;
  await db
    .prepare(`${serial(0, users)} INSERT INTO users (appId, id, createdAt) SELECT ?1, 'u' || n, ?2 FROM serial`)
    .bind(app.id, now)
    .run();
  for (let from = 0; from < devices; from += ROWS_PER_STATEMENT) {
    await db
      .prepare(
        `${serial(from, Math.min(devices, from + ROWS_PER_STATEMENT))}
         INSERT INTO subscriptions (appId, channel, service, endpoint, vapidKeyId, userId, createdAt, updatedAt)
         SELECT ?1, 'webpush', 'fcm', 'https://fcm.googleapis.com/' || n, (SELECT vapidKeyId FROM apps WHERE id = ?1),
           iif(n < ${users}, 'u' || n, NULL), ?2, ?2 FROM serial`,
      )
      .bind(app.id, now)
      .run();
  }
  return (await createKey(control, await openTeamById(control, id), app, { name: "Model", scope: "full" })).key;
}

/** Runs on an empty, migrated database. Throws if a push is repeated, and ends only when none is missing. */
export async function runScenario(setting: Setting, scenario: Scenario): Promise<ModelResult> {
  const { subscribers, broadcasts = 0, bulkRequests = 0, singleSends = 0, otherSubscribers } = scenario;
  const clock = createClock(START - MINUTE);
  const expected = new Map<string, { pushes: number; reached: Set<number>; arrived(): void }>();
  const repeats: string[] = [];
  function onPush({ content: { title }, device }: Push): void {
    const send = expected.get(title);
    if (!send || send.reached.has(device.id)) repeats.push(title);
    else if (send.reached.add(device.id).size === send.pushes) send.arrived();
  }
  const thread = modelThread(setting.db, clock, setting.assumed);
  const platform = modelPlatform({ ...setting, db: thread.db }, clock, onPush);
  // Setting up takes no virtual time.
  const { control } = modelPlatform(setting, clock, onPush);
  const busy = await addTeam(control(), setting.db, subscribers, Math.min(subscribers, BULK_SIZE));
  const other = await addTeam(control(), setting.db, otherSubscribers, 1);
  const third = await addTeam(control(), setting.db, 1, 1);

  /** A send is known by its title. Its time is the clock's when all of its pushes have been answered. */
  function expect(pushes: number): { content: { title: string; body: string }; at: Promise<number> } {
    const [title, { promise, resolve }] = [`Send ${expected.size}`, Promise.withResolvers<number>()];
    expected.set(title, { pushes, reached: new Set(), arrived: () => resolve(clock.now()) });
    return { content: { title, body: "Hello" }, at: promise };
  }
  async function timeOfSend(key: string, pushes: number, audience = {}): Promise<number> {
    const [startedAt, { content, at }] = [clock.now(), expect(pushes)];
    await platform.call(key, "POST", "/notify", { ...content, ...audience });
    return (await at) - startedAt;
  }

  async function load(): Promise<number> {
    const arrivals: Promise<number>[] = [];
    const request = (pushes: number, path: string, bodyOf: (content: object) => object) => () => {
      const { content, at } = expect(pushes);
      arrivals.push(at);
      return platform.call(busy, "POST", path, bodyOf(content));
    };
    const bulk = (content: object): object => ({
      messages: range(BULK_SIZE).map((n) => ({ ...content, to: { userIds: [`u${n}`] } })),
    });
    const requests = [
      ...range(broadcasts).map(() => request(subscribers, "/notify", (content) => content)),
      ...range(bulkRequests).map(() => request(BULK_SIZE, "/notify/bulk", bulk)),
      ...range(singleSends).map((n) =>
        request(1, "/notify", (content) => ({ ...content, to: { userIds: [`u${n % BULK_SIZE}`] } })),
      ),
    ].values();
    await Promise.all(
      range(REQUESTS_AT_ONCE).map(async () => {
        for (const next of requests) await next();
      }),
    );
    return Math.max(...(await Promise.all(arrivals))) - START;
  }

  async function setReminder(minute: number): Promise<{ dueAt: number; at: Promise<number> }> {
    const [dueAt, { content, at }] = [(Math.ceil(START / MINUTE) + minute) * MINUTE, expect(1)];
    const time = new Date(dueAt).toISOString().slice(11, 16);
    await platform.call(third, "PUT", `/users/u0/reminders/r${minute}`, { time, payload: content });
    return { dueAt, at };
  }

  async function play(): Promise<ModelResult> {
    const reminders = [];
    for (const minute of range(REMINDERS)) reminders.push(await setReminder(minute));
    await clock.wait(START - clock.now());
    platform.startCron();
    const others = scenario.otherStartsAt.map((at) => clock.wait(at).then(() => timeOfSend(other, otherSubscribers)));
    const singles: Promise<number>[] = [];
    let loaded = true;
    async function keepSending(): Promise<void> {
      for (; loaded; await clock.wait(scenario.singleSendEvery))
        singles.push(timeOfSend(third, 1, { to: { userIds: ["u0"] } }));
    }
    const [time] = await Promise.all([load().finally(() => (loaded = false)), keepSending()]);
    const d1Busy = thread.busy / time;
    const meanwhile = reminders.filter(({ dueAt }) => dueAt < START + time);
    const result = {
      load: time,
      d1Busy,
      otherBroadcasts: await Promise.all(others),
      singleSends: await Promise.all(singles),
      reminders: await Promise.all(meanwhile.map(async ({ dueAt, at }) => (await at) - dueAt)),
      consumers: Object.fromEntries([...platform.queues].map(([name, queue]) => [name, queue.mostConsumers])),
    };
    if (repeats.length > 0) throw new Error(`${repeats.length} pushes were repeats, the first of "${repeats[0]}".`);
    return result;
  }

  const giveUp = (): Promise<never> => clock.wait(LONGEST).then(() => Promise.reject(new Error("A push never came.")));
  return clock.run(() => Promise.race([play(), platform.failed, giveUp()]));
}

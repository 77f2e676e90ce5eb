import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { fromSql, schemaOf, toSql } from "../../../tests/harness/database.ts";
import { accountsWorld, logIn, signUp } from "../../../tests/harness/members.ts";
import { createWorld, DAY, HOUR, MINUTE, type World } from "../../../tests/harness/world.ts";

/** One file for each format, named after its last migration. A file is never changed once it has been released. */
const STORED = import.meta.glob("../../../tests/stored/*.json", { eager: true, import: "default" });
const NEWEST = `../../../tests/stored/${env.MIGRATIONS.at(-1).name.replace(".sql", ".json")}`;

const text = (title: string) => ({ title, body: "Stored" });
const BROADCAST = text("Half sent");
const HOOK = "https://hooks.example.com/";

/** A small service, stopped in the middle of its work, with what its customer and its devices would still hold. */
async function record(world: World) {
  const owner = await signUp(world, "owner");
  const app = await world.tenant({ teamId: owner.teamId });
  const devices = [];
  for (const userId of ["u1", "u2", "u3", "u4"])
    devices.push(await app.subscribe({ userId, timezone: "Asia/Tokyo", locale: "ja", topics: ["news"] }));
  const inHours = (hours: number) => new Date(world.now + hours * HOUR).toISOString();
  const daily = (hours: number, title: string) => ({
    time: inHours(hours).slice(11, 16),
    timezone: "UTC",
    payload: text(title),
  });

  await app.send({ ...text("Entry"), to: { userIds: ["u1"] }, inbox: true, eventKey: "event", resources: ["shop"] });
  await app.ok("PUT", "/users/u1/reminders/water", daily(2, "Reminder"));
  await app.ok("PUT", "/schedules/digest", { ...daily(3, "Schedule"), to: { userIds: ["u2"] } });
  await app.notify({ ...text("Later"), to: { topics: ["news"] }, sendAt: inHours(4) });
  const webhook = await app.ok("POST", "/webhooks", { url: HOOK, events: ["notification.clicked"] });
  for (const device of devices.slice(2)) device.answer(503);
  const broadcast = await app.ok("POST", "/notify", BROADCAST, { headers: { "Idempotency-Key": "broadcast" } });
  await world.drain();
  expect(await app.counts(broadcast.id)).toMatchObject({ sent: 2, pending: 2 });
  await app.notify({ ...text("Unplanned"), to: { userIds: ["u4"] } });

  return {
    now: world.now,
    email: owner.email,
    keys: app.keys,
    publicKey: (await app.ok("GET", "/vapid-public-key")).publicKey,
    userToken: await app.token("u1", 86_400),
    webhookSecret: webhook.secret,
    receipt: devices[0].received().at(-1).shirase.receipt,
    broadcastId: broadcast.id,
    sql: await toSql(world.env.DB),
  };
}

test("the newest format has a stored database", async () => {
  const made = await record(await accountsWorld({}, { whole: true }));
  // Outside CI this writes the missing file, which is then committed.
  if (!(NEWEST in STORED)) await expect(`${JSON.stringify(made, null, 2)}\n`).toMatchFileSnapshot(NEWEST);
  else expect(Object.keys(STORED[NEWEST])).toEqual(Object.keys(made));
});

test.each(Object.keys(STORED))("%s migrates, opens whole and finishes its work", async (file) => {
  const stored = STORED[file];
  const world = await createWorld({ start: new Date(stored.now).toISOString(), whole: true });
  await fromSql(env.STORED_DB, stored.sql);
  await applyD1Migrations(env.STORED_DB, env.MIGRATIONS);
  expect(await schemaOf(env.STORED_DB), "A released migration was edited").toEqual(await schemaOf(env.WHOLE_DB));
  world.env = { ...world.env, DB: env.STORED_DB };

  const devices = Array.from({ length: 4 }, () => world.push.device());
  const call = async (method: string, path: string, body?: unknown, headers = {}) =>
    (await world.request(method, `/api/v1${path}`, body, { Authorization: `Bearer ${stored.keys.full}`, ...headers }))
      .body;

  const titlesOf = async (status: string) =>
    (await call("GET", `/notifications?status=${status}&kind=send`)).data.map(({ title }) => title);
  expect(await titlesOf("scheduled")).toEqual(["Later"]);
  expect(await titlesOf("queued")).toEqual(["Unplanned"]);
  expect(await titlesOf("sending")).toContain("Half sent");

  expect(await call("POST", "/notify", BROADCAST, { "Idempotency-Key": "broadcast" })).toMatchObject({
    id: stored.broadcastId,
  });
  await call("POST", "/notify", { ...text("Entry"), to: { userIds: ["u1"] }, inbox: true, eventKey: "event" });
  await call("POST", "/receipts", { receipt: stored.receipt, event: "clicked" });
  await world.run(10 * MINUTE, { tick: MINUTE });
  await world.run(5 * HOUR, { tick: 30 * MINUTE });

  expect(devices.map((device) => device.titles().sort())).toEqual([
    ["Later", "Reminder"],
    ["Later", "Schedule"],
    ["Half sent", "Later"],
    ["Half sent", "Later", "Unplanned"],
  ]);
  expect(devices[0].requests[0].headers.get("Authorization")).toContain(`k=${stored.publicKey}`);
  expect(await call("GET", `/notifications/${stored.broadcastId}`)).toMatchObject({
    status: "done",
    counts: { targeted: 4, sent: 4, pending: 0, clicked: 1 },
  });
  expect(await call("GET", "/stats")).toMatchObject({ activeSubscribers: 4, totalSent: 12, totalFailed: 0 });

  const asUser = { Authorization: `Bearer ${stored.keys.subscribe}`, "Shirase-User": stored.userToken };
  expect(await call("GET", "/me/inbox", undefined, asUser)).toMatchObject({ data: [text("Entry")], unread: 1 });
  await call("POST", "/resources/shop/revoke", {});
  expect(await call("GET", "/me/inbox", undefined, asUser)).toMatchObject({ data: [], unread: 0 });
  const [{ nextAt }] = (await call("GET", "/users/u1/reminders")).data;
  expect(Date.parse(nextAt) - stored.now).toBeGreaterThan(DAY);

  const { headers, init } = world.push.requests.find(({ url }) => url === HOOK);
  const sentAt = new Date(Number(headers.get("webhook-timestamp")) * 1000);
  expect(headers.get("webhook-signature")).toBe(
    new Webhook(stored.webhookSecret).sign(headers.get("webhook-id"), sentAt, init.body),
  );

  world.now = Date.now();
  const owner = await logIn(world, stored.email);
  expect((await owner.ok("GET", "/v1/apps")).data).toMatchObject([{ name: "Shop" }]);
});

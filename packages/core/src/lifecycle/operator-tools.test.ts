import { expect, test } from "vitest";
import { copyRow } from "../../../../tests/harness/database.ts";
import { accountsWorld, operatorOf, signUp, WITH_EMAIL } from "../../../../tests/harness/members.ts";
import { HELLO, SITE } from "../../../../tests/harness/tenant.ts";
import { HOUR, MINUTE } from "../../../../tests/harness/world.ts";

test.each([1, 2])("with %i databases, a team is found by its site, app or key", async (databases) => {
  const world = await accountsWorld({}, { databases });
  const operator = await operatorOf(world);
  await world.tenant();
  const app = await world.tenant({ database: databases });
  await app.ok("PATCH", `/apps/${app.id}`, { siteUrl: "https://bad.example.org/" });
  const key = await app.ok("POST", "/keys", { name: "Leaked", scope: "notify" });
  const find = async (search: string) => (await operator.ok("POST", "/v1/operator/find", { search })).data;

  const sites = ["https://www.BAD.example.org/win?prize=1", "bad.example", " bad.example.org "];
  for (const search of [...sites, app.id, key.key, key.id, key.hint, app.keys.subscribe])
    expect(await find(search), search).toMatchObject([{ id: app.id, teamId: app.teamId, teamName: "Team" }]);
  for (const search of ["%", "nowhere.test", "sk_unknown_key", "app_unknown"]) expect(await find(search)).toEqual([]);
  expect((await app.ok("GET", "/keys")).data.find(({ id }) => id === key.id).lastUsedAt).toBeNull();
});

test("a search that matches many apps comes in pages, across databases", async () => {
  const world = await accountsWorld({}, { databases: 2 });
  const operator = await operatorOf(world);
  await Promise.all([1, 2].map((database) => world.tenant({ database })));
  await copyRow(world, "apps", 99, { id: "'app_' || i" });
  const pages = [];
  for (let cursor: string; cursor !== null; ) {
    const page = await operator.ok("POST", "/v1/operator/find", { search: SITE, cursor });
    pages.push(page.data.map(({ id }) => id));
    cursor = page.nextCursor;
  }
  expect(pages.map((page) => page.length)).toEqual([50, 50, 1]);
  expect(new Set(pages.flat()).size).toBe(101);
});

test("the operator sees what a team's apps sent and not to whom, and the team sees that they looked", async () => {
  const world = await accountsWorld();
  const [operator, owner] = [await operatorOf(world), await signUp(world, "owner")];
  await world.changeTeam(owner.teamId, { plan: "pro" });
  const [shop, blog] = [await world.tenant({ teamId: owner.teamId }), await world.tenant({ teamId: owner.teamId })];
  await (await world.tenant()).send({ title: "Another team's" });
  await shop.subscribe({ userId: "ana-private" });
  await shop.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, to: { userIds: ["ana-private"] } }] });
  await world.run(1000);
  await blog.send({ title: "Win", url: "https://bad.example.org/" });

  const path = `/v1/operator/teams/${owner.teamId}/sends`;
  const { data } = await operator.ok("GET", path);
  expect(data).toMatchObject([
    { appId: blog.id, title: "Win", url: "https://bad.example.org/", sent: 0 },
    { appId: shop.id, ...HELLO, sent: 1 },
  ]);
  expect(JSON.stringify(data)).not.toContain("ana-private");
  expect((await operator.ok("GET", `${path}?cursor=${data[0].id}`)).data).toEqual([data[1]]);
  const looks = (await owner.ok("GET", `${owner.team}/audit`)).data.filter(
    ({ action }) => action === "team.sends_viewed",
  );
  expect(looks.map(({ actor }) => actor)).toEqual([{ type: "operator", id: operator.id }]);
});

test("a suspension's reason reaches the team and its servers, not its visitors, and ends with it", async () => {
  const world = await accountsWorld();
  const [operator, owner] = [await operatorOf(world), await signUp(world, "owner")];
  const app = await world.tenant({ teamId: owner.teamId });
  const change = (body: object) => operator.call("PATCH", `/v1/operator/teams/${owner.teamId}`, body);
  expect((await change({ suspensionReason: "Phishing" })).body.error).toContain("only for a suspended team");
  await change({ suspended: true, suspensionReason: "Phishing" });

  const refusal = { code: "TEAM_SUSPENDED", error: expect.stringContaining("Phishing") };
  expect((await app.api("POST", "/notify", HELLO)).body).toMatchObject(refusal);
  expect((await owner.call("POST", "/v1/apps", { name: "New", siteUrl: SITE })).body).toMatchObject(refusal);
  expect((await owner.ok("GET", "/v1/account")).teams[0].suspensionReason).toBe("Phishing");
  const { body } = await app.api("POST", "/subscriptions", world.push.device().subscription, {
    key: app.keys.subscribe,
  });
  expect(body).toMatchObject({ code: "TEAM_SUSPENDED", error: expect.not.stringContaining("Phishing") });

  await change({ suspended: false });
  expect((await change({ suspended: true })).body).not.toHaveProperty("suspensionReason");
  expect((await app.api("POST", "/notify", HELLO)).body.error).not.toContain("Phishing");
});

async function watched(vars: object = WITH_EMAIL) {
  const world = await accountsWorld(vars);
  await operatorOf(world);
  return { world, subjects: () => world.emails.map(({ subject }) => subject) };
}

test("cron that stops is told of once, with no request coming in, and again if it stops another time", async () => {
  const { world, subjects } = await watched();
  await world.run(30 * MINUTE, { tick: 5 * MINUTE });
  expect(subjects()).toEqual([]);
  await world.run(2 * HOUR);
  expect(world.emails).toMatchObject([{ to: ["operator@example.com"], subject: "Shirase's cron has stopped" }]);
  await world.cron();
  await world.run(HOUR);
  expect(subjects()).toHaveLength(2);
});

test("an alert whose e-mail fails is tried again", async () => {
  const { world, subjects } = await watched();
  world.expectsErrors = true;
  const { send } = world.env.EMAIL;
  world.env.EMAIL.send = () => Promise.reject(new Error("No quota"));
  await world.cron();
  await world.run(20 * MINUTE);
  world.env.EMAIL.send = send;
  await world.run(HOUR);
  expect(subjects()).toEqual(["Shirase's cron has stopped"]);
});

test("work that stays stalled is told of once", async () => {
  const { world, subjects } = await watched();
  const app = await world.tenant();
  await app.subscribe();
  await app.notify();
  for (let run = 0; run < 10; run++) {
    world.advance(10 * MINUTE);
    await world.cron();
  }
  expect(subjects()).toEqual(["Shirase's work has stalled"]);
});

test("a jump in failures is told of once and names the team, and a few failures are not", async () => {
  const { world, subjects } = await watched();
  const app = await world.tenant();
  const devices = await app.subscribeMany(60);
  for (const device of devices) device.answerAlways(400);
  await app.send();
  await world.cron();
  expect(subjects()).toEqual([]);
  await app.send();
  await world.run(15 * MINUTE, { tick: 5 * MINUTE });
  expect(subjects()).toEqual(["Many of Shirase's pushes are failing"]);
  expect(world.emails[0].text).toContain(app.teamId);
});

test("with no e-mail set up, cron watches for nothing and leaves no message", async () => {
  const { world } = await watched({});
  await world.cron();
  expect(world.queues.waiting).toEqual([]);
  expect(await world.sql("SELECT watchedAt FROM cronRuns")).toEqual([{ watchedAt: 0 }]);
});

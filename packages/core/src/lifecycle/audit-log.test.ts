import { AUDIT_ENTRIES_KEPT } from "@shirase/contract/audit";
import { PLANS } from "@shirase/contract/plans";
import { expect, test } from "vitest";
import { copyRow, findStored } from "../../../../tests/harness/database.ts";
import { accountsWorld, join, operatorOf, PASSWORD, signUp } from "../../../../tests/harness/members.ts";
import { moveTeam, untilPurged } from "../../../../tests/harness/moves.ts";
import { addStripe } from "../../../../tests/harness/stripe.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { MINUTE } from "../../../../tests/harness/world.ts";

async function team(options = {}) {
  const world = await accountsWorld({}, options);
  const owner = await signUp(world, "owner");
  const app = await world.tenant({ teamId: owner.teamId });
  const log = async (query = "limit=100") => (await owner.ok("GET", `${owner.team}/audit?${query}`)).data;
  const actions = async () => (await log()).map(({ action }) => action);
  return { world, owner, app, log, actions };
}

test("both logs are read as one, newest first and in pages, and only by an owner", async () => {
  const { world, owner, app, log } = await team();
  for (const name of ["one", "two"]) {
    world.advance(1000);
    await app.ok("PUT", `/segments/${name}`, { where: { tag: "a" } });
    world.advance(1000);
    await owner.ok("PATCH", owner.team, { name });
  }
  const member = { type: "member", id: owner.id, email: owner.email };
  const entries = await log();
  expect(entries).toMatchObject([
    { action: "team.renamed", actor: member, target: owner.teamId, detail: "two", appId: null },
    { action: "segment.created", actor: { type: "key", name: "full" }, target: "two", appId: app.id },
    { action: "team.renamed", detail: "one" },
    { action: "segment.created", target: "one" },
    { action: "team.created", actor: member },
  ]);
  const paged = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await owner.ok("GET", `${owner.team}/audit?limit=2${cursor && `&cursor=${cursor}`}`);
    paged.push(...page.data);
    cursor = page.nextCursor;
  }
  expect(paged).toEqual(entries);
  expect(await owner.code("GET", `${owner.team}/audit?cursor=aud_1`)).toBe("INVALID_INPUT");
  expect(await (await join(world, owner, "editor", "editor")).code("GET", `${owner.team}/audit`)).toBe(
    "INSUFFICIENT_SCOPE",
  );
  expect(await (await signUp(world, "stranger")).code("GET", `${owner.team}/audit`)).toBe("NOT_FOUND");
});

test("a request that changes nothing, or is refused, leaves no entry", async () => {
  const { world, owner, app, actions } = await team();
  const [operator, editor] = [await operatorOf(world), await join(world, owner, "editor", "editor")];
  await app.subscribe({ userId: "ana" });
  const webhook = await app.ok("POST", "/webhooks", { url: "https://a.example.com/", events: ["quota.warning"] });
  const scheduled = await app.notify({ delay: 86_400 });
  const things = {
    templates: { payload: HELLO },
    segments: { where: { tag: "a" } },
    schedules: { time: "03:00", payload: HELLO },
    feeds: { url: "https://a.example.com/feed", enabled: false },
    journeys: { trigger: { subscribed: true }, steps: [{ send: HELLO }] },
  };
  const ofTeam = `/v1/operator/teams/${owner.teamId}`;
  const changes = [
    ...Object.entries(things).flatMap(([kind, body]) => [
      () => app.ok("PUT", `/${kind}/a`, body),
      () => app.ok("DELETE", `/${kind}/a`),
    ]),
    () => app.ok("PATCH", `/apps/${app.id}`, { name: "Other", timezone: "Asia/Tokyo" }),
    () => app.ok("PATCH", `/webhooks/${webhook.id}`, { events: ["subscription.deactivated"] }),
    () => app.ok("PATCH", `/webhooks/${webhook.id}`, { enabled: false }),
    () => app.ok("PATCH", `/notifications/${scheduled}`, { title: "Other" }),
    () => app.ok("POST", `/notifications/${scheduled}/cancel`),
    () => app.ok("GET", "/export/users"),
    () => app.ok("DELETE", "/users/ana"),
    () => owner.ok("PATCH", owner.team, { name: "Other" }),
    () => owner.ok("PATCH", `${owner.team}/members/${editor.id}`, { role: "viewer" }),
    () => operator.ok("PUT", "/v1/operator/plans/free", { name: "Free", limits: { ...PLANS.free, apps: 2 } }),
    () => operator.ok("PATCH", ofTeam, { plan: "pro" }),
    () => operator.ok("PATCH", ofTeam, { limitOverrides: { apps: 3 } }),
    () => operator.ok("PATCH", ofTeam, { suspended: true, suspensionReason: "Spam" }),
    () => operator.ok("PATCH", ofTeam, { suspensionReason: "Phishing" }),
    () => operator.ok("PATCH", ofTeam, { suspended: false }),
  ];
  let entries = (await actions()).length;
  await operator.ok("PUT", "/v1/operator/plans/free", { name: "Hobby", limits: PLANS.free });
  expect(await owner.code("POST", `${owner.team}/leave`)).toBe("CONFLICT");
  for (const change of changes) {
    await change();
    await change();
    const now = (await actions()).length;
    expect.soft(now, String(change)).toBe(entries + 1);
    entries = now;
  }
});

test("a key's sends, events, subscriptions and user updates never touch the log, nor does a user's own erasure", async () => {
  const { world, app } = await team();
  const queries = [];
  world.limits.intercept = (call, perform) => {
    queries.push(...(call.queries ?? []));
    return perform();
  };
  const device = await app.subscribe({ userId: "ana" });
  await app.send({ to: { userIds: ["ana"] } });
  await app.send();
  await app.ok("POST", "/events", { name: "opened", userId: "ana" });
  await app.ok("PUT", "/users/ana", { tags: ["a"] });
  await app.ok("PUT", "/users/ana/reminders/a", { time: "03:00", payload: HELLO });
  await app.ok("DELETE", "/subscriptions", { endpoint: device.endpoint });
  expect((await app.me("ana", "DELETE")).status).toBe(204);
  expect(queries.length).toBeGreaterThan(20);
  expect(queries.filter((query) => query.includes("Audit"))).toEqual([]);
});

test("a deleted account's address is gone from the log, and what they did stays", async () => {
  const { world, owner, app, log } = await team();
  const editor = await join(world, owner, "editor", "editor");
  await editor.ok("PUT", `/v1/apps/${app.id}/templates/a`, { payload: HELLO });
  expect(JSON.stringify(await log())).toContain(editor.email);
  await editor.ok("DELETE", "/v1/account", { password: PASSWORD });
  const theirs = (await log()).filter(({ actor }) => actor.id === editor.id);
  expect(theirs.map(({ action }) => action).sort()).toEqual(["member.joined", "member.left", "template.created"]);
  expect(JSON.stringify(await log())).not.toContain(editor.email);
  expect(await findStored(editor.email)).toEqual([]);
});

test("a full log drops its oldest entry, and no other team's", async () => {
  const { world, owner, app } = await team();
  const other = await world.tenant();
  for (const each of [app, other]) await each.ok("PUT", "/templates/a", { payload: HELLO });
  const ofTeam = `teamId = '${owner.teamId}'`;
  await copyRow(world, "appAudit", AUDIT_ENTRIES_KEPT - 1, { serial: "i + 1" }, ofTeam);
  await app.ok("DELETE", "/templates/a");
  const kept = "SELECT count(*) AS count, min(serial) AS first FROM appAudit GROUP BY teamId ORDER BY 1";
  expect(await world.sql(kept)).toEqual([
    { count: 1, first: 1 },
    { count: AUDIT_ENTRIES_KEPT, first: 2 },
  ]);
});

test("the log outlives an app, moves with its team, and goes with the team", async () => {
  const { world, owner, app, log, actions } = await team({ databases: 3 });
  world.advance(1000);
  await app.ok("DELETE", `/apps/${app.id}`);
  await world.run(2 * MINUTE, { tick: MINUTE });
  await moveTeam(world, owner.teamId, 3);
  await untilPurged(world);
  expect(await actions()).toEqual(["team.move_started", "app.deleted", "team.created"]);
  expect((await log())[1]).toMatchObject({ target: app.id, detail: "Shop" });
  expect(await world.sqlIn(3, "SELECT action FROM appAudit")).toEqual([{ action: "app.deleted" }]);
  await owner.ok("DELETE", owner.team);
  await world.run(3 * MINUTE, { tick: MINUTE });
  expect(await findStored(owner.teamId, app.id)).toEqual([]);
});

test("a plan that comes from Stripe is recorded once, as the service's doing", async () => {
  const { world, owner, log } = await team();
  const stripe = addStripe(world);
  const plan = { name: "Pro", limits: PLANS.pro, stripePriceId: "price_pro" };
  await (await operatorOf(world)).ok("PUT", "/v1/operator/plans/pro", plan);
  await owner.ok("POST", `${owner.team}/checkout`, { plan: "pro" });
  await stripe.update(await stripe.pay(stripe.sessions[0]), { status: "past_due" });
  expect((await log()).filter(({ action }) => action === "team.plan_changed")).toMatchObject([
    { actor: { type: "system" }, detail: "pro" },
  ]);
});

test("each kind of send says who sent it, with a name or address only for a member", async () => {
  const { world, owner, app } = await team();
  await app.subscribe({ userId: "ana" });
  const to = { userIds: ["ana"] };
  const read = async (id: string) => (await owner.ok("GET", `/v1/apps/${app.id}/notifications/${id}`)).sentBy;
  const key = (await app.ok("GET", "/keys")).data.find(({ name }) => name === "full");
  const bulk = await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, to }] });
  for (const id of [await app.send({ to }), await app.send(), bulk.id])
    expect(await read(id)).toEqual({ type: "key", id: key.id, name: "full" });

  const { id } = await owner.ok("POST", `/v1/apps/${app.id}/notify`, { ...HELLO, delay: 600 });
  await app.ok("PATCH", `/notifications/${id}`, { sendAt: new Date(world.now + MINUTE).toISOString() });
  expect(await read(id)).toEqual({ type: "member", id: owner.id, email: owner.email });
  expect((await app.notification(id)).sentBy).toEqual({ type: "member", id: owner.id });

  const time = new Date(world.now + 2 * MINUTE).toISOString().slice(11, 16);
  await app.ok("PUT", "/schedules/daily", { time, timezone: "UTC", payload: HELLO });
  await world.run(3 * MINUTE, { tick: MINUTE });
  const [run] = (await app.ok("GET", "/notifications?kind=schedule")).data;
  expect(run.sentBy).toEqual({ type: "system", id: "schedule" });
});

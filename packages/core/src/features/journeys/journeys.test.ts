import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { createWorld, DAY, HOUR, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

const send = (title: string, more = {}) => ({ send: { title, body: "Body", ...more } });
const CART = {
  trigger: { event: "cart" },
  key: "id",
  exitOn: ["purchase"],
  steps: [{ wait: 3600 }, send("Cart {{ event.data.id }}")],
};
const WELCOME = { trigger: { subscribed: true }, steps: [send("Welcome"), { wait: 3600 }, send("Tips")] };
/** The world starts at 12:00 UTC. */
const QUIET = { timezone: "UTC", preferences: { quietHours: { start: "12:30", end: "15:00" } } };

async function start(journey: object = CART, { device = {}, plan = "pro" } = {}) {
  const world = await createWorld();
  const app = await world.tenant({ plan });
  const ana = await app.subscribe({ userId: "ana", ...device });
  const put = (body: object) => app.ok("PUT", "/journeys/j", body);
  await put(journey);
  const raise = (name: string, data?: object, who: object = { userId: "ana" }) =>
    app.ok("POST", "/events", { name, data, ...who });
  const runs = async (path = "/users/ana") => (await app.ok("GET", `${path}/journeys`)).data;
  return { world, app, ana, put, raise, runs, get: () => app.ok("GET", "/journeys/j") };
}

test("the same event twice makes one run, and of carts A and B the one that is not bought goes on", async () => {
  const { world, app, ana, raise, runs, get } = await start();
  const tablet = await app.subscribe({ userId: "ana" });
  for (const id of ["A", "A", "B"]) await raise("cart", { id });
  await world.run(MINUTE);
  await raise("purchase", { id: "A" });
  await world.drain();
  expect(await runs()).toMatchObject([
    { journey: "j", key: "B", status: "waiting", step: "steps.0", nextAt: "2027-03-10T13:00:00.000Z" },
    { key: "A", status: "exited", event: "purchase", reason: "They left it by the event purchase", nextAt: null },
  ]);
  expect((await get()).counts[0]).toMatchObject({ entered: 2, waiting: 1, exited: 1 });

  await world.run(HOUR);
  expect([ana.titles(), tablet.titles()]).toEqual([["Cart B"], ["Cart B"]]);
  expect(await get()).toMatchObject({
    runs: { entered: 2, active: 0, completed: 1, exited: 1, overLimit: 0 },
    counts: [
      { step: "steps.0", entered: 2, waiting: 0, exited: 1 },
      { step: "steps.1", entered: 1, sent: 2, clicked: 0 },
    ],
  });
});

test("a batch is acted on in its order, and a repeated id restarts nothing", async () => {
  const { world, app, ana } = await start({ ...CART, reentry: "restart" });
  const events = [
    ["purchase", 1],
    ["cart", 1],
    ["cart", 2],
    ["purchase", "2"],
  ].map(([name, id], index) => ({ name, id: `e${index}`, userId: "ana", data: { id } }));
  await app.ok("POST", "/events/batch", { events });
  await world.run(30 * MINUTE);
  await app.ok("POST", "/events/batch", { events });
  await world.run(30 * MINUTE);
  expect(ana.titles()).toEqual(["Cart 1"]);
});

test.for([true, false])(
  "an event at the instant of the timeout takes one branch (acted on first: %s)",
  async (first) => {
    const steps = [{ waitFor: "opened", timeout: 60, then: [send("Then")], else: [send("Else")] }];
    const { world, ana, raise } = await start({ trigger: { event: "go" }, steps });
    await raise("go");
    await world.drain();
    world.advance(MINUTE);
    if (!first) await world.drain();
    await raise("opened");
    await world.run(HOUR);
    expect(ana.titles()).toEqual([first ? "Then" : "Else"]);
  },
);

test.for(["acted on", "still a signal"])(
  "an exit stops a push that waits for quiet hours, when it is %s",
  async (state) => {
    const { world, app, ana, raise, runs } = await start(CART, { device: QUIET });
    for (const id of ["A", "B"]) await raise("cart", { id });
    await world.run(2 * HOUR);
    const [{ notificationId }] = await runs();
    expect((await app.deliveries(notificationId)).map(({ code }) => code)).toEqual(["quiet_hours", "quiet_hours"]);
    await raise("purchase", { id: "A" });
    if (state !== "acted on") world.queues.waiting.pop();
    await world.run(2 * HOUR);
    expect(ana.titles()).toEqual(["Cart B"]);
    expect((await app.deliveries(notificationId)).map(({ code }) => code).sort()).toEqual(["accepted", "journey_left"]);
  },
);

const EDITED = { ...CART, key: undefined, exitOn: [], steps: [send("New")] };

test.for([
  ["an edit", "PUT", "", EDITED, ["Cart A"]],
  ["an edit that stops", "PUT", "", { ...EDITED, running: "stop" }, []],
  ["disabling", "PATCH", "", { enabled: false }, ["Cart A"]],
  ["disabling that stops", "PUT", "", { ...CART, enabled: false, running: "stop" }, []],
  ["deleting", "DELETE", "", undefined, []],
  ["deleting that lets them finish", "DELETE", "?running=finish", undefined, ["Cart A"]],
])("after %s, people finish the old version or are stopped", async ([, method, query, body, expected]) => {
  const { world, app, ana, raise, runs } = await start();
  for (const id of ["A", "B"]) await raise("cart", { id });
  await world.run(MINUTE);
  await app.ok(method, `/journeys/j${query}`, body);
  await raise("purchase", { id: "B" });
  await world.run(2 * HOUR, { tick: 30 * MINUTE });
  expect(ana.titles()).toEqual(expected);
  // A deleted journey that everyone has left goes with its runs.
  const statuses = expected.length > 0 ? ["exited", "completed"] : method === "DELETE" ? [] : ["stopped", "stopped"];
  expect((await runs()).map(({ status }) => status)).toEqual(statuses);

  await raise("cart", { id: "C" });
  await world.run(2 * HOUR);
  expect(ana.titles().slice(expected.length)).toEqual(body?.steps === EDITED.steps ? ["New"] : []);
});

test("a run gets the version of its event's time, and a stop reaches it and a push that waits", async () => {
  const { world, app, ana, put, raise, get } = await start(CART, { device: QUIET });
  await raise("cart", { id: "A" });
  await put(EDITED);
  await world.run(2 * HOUR);
  expect(await app.ok("GET", "/users/ana/journeys")).toMatchObject({ data: [{ version: 1, status: "completed" }] });
  await raise("cart");
  await app.ok("PATCH", "/journeys/j", { running: "stop" });
  await world.run(2 * HOUR);
  expect(ana.titles()).toEqual([]);
  expect(await get()).toMatchObject({ enabled: true, version: 2, runs: { entered: 1 } });
});

test("saving the same again changes nothing, and a changed template makes a version", async () => {
  const { world, app, ana, put, raise } = await start();
  const journey = { trigger: { event: "go" }, steps: [{ send: { template: "t" } }], enabled: false };
  await app.ok("PUT", "/templates/t", { payload: { title: "One", body: "b" } });
  const first = await put(journey);
  world.advance(MINUTE);
  expect(await put({ ...journey, enabled: null })).toEqual(first);
  await app.ok("PUT", "/templates/t", { payload: { title: "{{ event.name }} {{ user.id }}", body: "b" } });
  expect((await put({ ...journey, enabled: true })).version).toBe(first.version + 1);
  await raise("go");
  await world.drain();
  expect(ana.titles()).toEqual(["go ana"]);
});

test("only a first subscription is welcomed, and a renewed one goes on with its run", async () => {
  const { world, app, ana, runs } = await start(WELCOME);
  const visitor = await app.subscribe({ deviceId: "phone" });
  const second = await app.subscribe({ userId: "ana" });
  const adopted = await app.subscribe({ deviceId: "old", resync: true });
  const [imported] = await app.subscribeMany(1);
  await world.run(MINUTE);
  const renewed = await app.subscribe({ deviceId: "phone" });
  await app.ok("DELETE", "/subscriptions", { endpoint: second.endpoint });
  for (const { subscription } of [second, imported]) await app.ok("POST", "/subscriptions", subscription);
  await world.run(2 * HOUR);
  expect([ana, visitor, renewed, second, adopted, imported].map((device) => device.titles())).toEqual([
    [],
    ["Welcome"],
    ["Tips"],
    ["Welcome", "Tips"],
    [],
    [],
  ]);
  expect(await runs(`/subscriptions/${renewed.id}`)).toMatchObject([
    { status: "completed", subscriptionId: renewed.id },
  ]);
});

test("with reentry never, a user's second device is not welcomed, even after the logs have gone", async () => {
  const { world, app } = await start({ ...WELCOME, reentry: "never" });
  const first = await app.subscribe({ userId: "bo" });
  await world.run(60 * DAY, { tick: 20 * DAY });
  const second = await app.subscribe({ userId: "bo" });
  await world.run(2 * HOUR);
  expect([first.titles(), second.titles()]).toEqual([["Welcome", "Tips"], []]);
});

test("a visitor's run is ended by what they buy after logging in", async () => {
  const { world, app, raise, runs } = await start();
  const visitor = await app.subscribe();
  for (const id of ["A", "B"]) await raise("cart", { id }, { subscriptionId: visitor.id });
  await world.drain();
  await app.ok("POST", "/subscriptions", { ...visitor.subscription, userId: "bo" });
  await raise("cart", { id: "B" }, { userId: "bo" });
  await raise("purchase", { id: "A" }, { userId: "bo" });
  await world.run(2 * HOUR);
  expect(visitor.titles()).toEqual(["Cart B"]);
  expect((await runs("/users/bo")).map(({ status }) => status)).toEqual(["completed", "exited"]);
});

test("where is asked on entering and if at its step, and their segment cannot be deleted", async () => {
  const { world, app, ana, put, raise, runs } = await start();
  await app.ok("PUT", "/segments/vip", { where: { field: "user.plan", op: "eq", value: "vip" } });
  const steps = [{ wait: 60 }, { if: { segment: "vip" }, then: [send("VIP")], else: [send("Plain")] }];
  await put({ trigger: { event: "go" }, where: { event: "go", atLeast: 2 }, steps });
  await raise("go");
  await world.drain();
  expect(await runs()).toEqual([]);
  await raise("go");
  await world.drain();
  await app.ok("PUT", "/users/ana", { attributes: { plan: "vip" } });
  await put(EDITED);
  expect((await app.api("DELETE", "/segments/vip")).body.error).toContain("the journey j");
  await world.run(MINUTE);
  expect(ana.titles()).toEqual(["VIP"]);
  await app.ok("DELETE", "/segments/vip");
});

test("sends obey categories and caps, and store inbox entries that see the event", async () => {
  const steps = [
    send("Off", { category: "ads" }),
    send("Got {{ event.data.id }}", { inbox: true }),
    { wait: 60 },
    send("Capped"),
  ];
  const { world, app, ana, raise } = await start(
    { trigger: { event: "go" }, steps },
    { device: { preferences: { categories: { ads: false } } } },
  );
  await app.ok("PATCH", `/apps/${app.id}`, { caps: [{ max: 1, per: 3600 }] });
  await raise("go", { id: 7 });
  await world.run(HOUR);
  expect(ana.titles()).toEqual(["Got 7"]);
  expect((await app.ok("GET", "/users/ana/inbox")).data).toMatchObject([{ title: "Got 7" }]);
  const { data } = await app.ok("GET", "/trace?userId=ana");
  expect(data.map(({ code }) => code).sort()).toEqual(["accepted", "category_off", "frequency_cap"]);
});

test("the trace shows where someone stands, and a step that found no device", async () => {
  const { world, app, raise } = await start();
  await raise("cart", { id: "A" }, { userId: "bo" });
  await world.drain();
  expect(await app.ok("GET", "/trace?userId=bo")).toMatchObject({ data: [], journeys: [{ status: "waiting" }] });
  await world.run(HOUR);
  const { data } = await app.ok("GET", "/trace?userId=bo");
  expect(data).toMatchObject([{ kind: "journey", code: "no_device", audience: "The journey j, step 2" }]);
  expect((await app.ok("GET", `/trace?userId=ana&notificationId=${data[0].notificationId}`)).data).toMatchObject([
    { code: "not_addressed" },
  ]);
});

test("a test run skips the waits, is not counted, and keeps nobody out", async () => {
  const steps = [
    { wait: 9999 },
    send("{{ event.data.id }}"),
    { waitFor: "opened", timeout: 60, then: [send("Then")], else: [send("Else")] },
  ];
  const { world, app, ana, raise, get } = await start({
    trigger: { event: "go" },
    reentry: "never",
    enabled: false,
    steps,
  });
  const tested = await app.ok("POST", "/journeys/j/test", { userId: "ana", data: { id: "T" }, events: ["opened"] });
  expect(tested.steps).toEqual(["steps.0", "steps.1", "steps.2", "steps.2.then.0"]);
  await world.drain();
  expect(ana.titles()).toEqual(["T", "Then"]);
  const { runs, counts } = await get();
  expect([runs.entered, ...counts.flatMap(({ entered, sent }) => [entered, sent])].filter(Boolean)).toEqual([]);
  await app.ok("PATCH", "/journeys/j", { enabled: true });
  await raise("go");
  await world.drain();
  expect((await get()).runs.active).toBe(1);
  expect(await app.api("POST", "/journeys/j/test", { userId: "nobody" })).toMatchObject({ status: 404 });
});

test("a journey that cannot work is refused, with its step named", async () => {
  const { app, get } = await start();
  const branch = (...then: object[]) => ({ steps: [send("a"), { if: { tag: "x" }, then }] });
  const nested = (levels: number) => (levels === 0 ? send("a") : { if: { tag: "x" }, then: [nested(levels - 1)] });
  for (const [change, path] of [
    [{ steps: [] }, "steps"],
    [{ steps: [{ wait: 5 }] }, "steps"],
    [{ steps: [send("a"), { wait: 0 }] }, "steps.1.wait"],
    [{ steps: [{ wait: 5, ...send("a") }] }, "steps.0"],
    [{ steps: Array(51).fill(send("a")) }, "steps.50"],
    [{ steps: [nested(6)] }, `steps.0${".then.0".repeat(6)}`],
    [branch(), "steps.1.then"],
    [branch({ send: { body: "b" } }), "steps.1.then.0.send.title"],
    [branch(send("{{ a | nope }}")), "steps.1.then.0.send.title"],
    [branch(send("a", { body: "x".repeat(5000) })), "steps.1.then.0.send.body"],
    [branch(send("a", { sendAt: "2030-01-01T00:00:00Z" })), "steps.1.then.0.send.sendAt"],
    [branch({ send: { template: "gone" } }), "steps.1.then.0.send.template"],
    [branch({ if: { segment: "gone" }, then: [send("a")] }), "steps.1.then.0.if.segment"],
    [branch({ waitFor: "opened" }), "steps.1.then.0.timeout"],
    [branch({ waitFor: "purchase", timeout: 5 }), "steps.1.then.0.waitFor"],
    [{ ...branch({ waitFor: "cart", timeout: 5 }), reentry: "restart" }, "steps.1.then.0.waitFor"],
    [{ exitOn: ["x", "cart"] }, "exitOn.1"],
    [{ trigger: { subscribed: true } }, "key"],
    [{ trigger: {} }, "trigger"],
    [{ where: null }, "where"],
  ]) {
    const { status, body } = await app.api("PUT", "/journeys/j", { ...CART, ...change });
    expect([status >= 400, body.issues?.[0].path], JSON.stringify(body)).toEqual([true, path]);
  }
  expect((await get()).version).toBe(1);
});

test("runs are exported with their events, and erased with their user or device", async () => {
  const { world, app, raise, get } = await start({ ...CART, steps: [send("{{ event.data.id }}"), ...CART.steps] });
  const visitor = await app.subscribe();
  for (const who of [{ userId: "leaver" }, { subscriptionId: visitor.id }]) {
    await raise("cart", { id: "private-one" }, who);
    await world.drain();
    await raise("cart", { id: "private-two" }, who);
  }
  const { journeys } = await app.ok("GET", "/users/leaver/export");
  expect(journeys[0]).toMatchObject({ journey: "j", trigger: { name: "cart", data: { id: "private-two" } } });
  await app.ok("DELETE", "/users/leaver");
  await app.ok("POST", `/subscriptions/${visitor.id}/erase`);
  await world.run(2 * HOUR);
  for (const text of ["private-", "leaver"]) expect(await findStored(text)).toEqual([]);
  expect(await get()).toMatchObject({ runs: { active: 0, exited: 3 }, counts: [{}, { waiting: 0 }, {}] });
});

test("ended runs, earlier versions and deleted journeys are pruned, and give their storage back", async () => {
  const { world, app, put, raise, runs } = await start();
  await raise("cart", { id: "A" });
  await put({ ...CART, key: "other" });
  await world.run(29 * DAY, { tick: 14 * DAY });
  expect(await runs()).toHaveLength(1);
  expect(await world.sql("SELECT version FROM journeyVersions")).toEqual([{ version: 2 }]);
  await world.run(2 * DAY, { tick: 2 * DAY });
  expect(await runs()).toEqual([]);
  await raise("cart");
  await app.ok("DELETE", "/journeys/j");
  await world.run(DAY, { tick: DAY });
  for (const table of ["journeys", "journeyVersions", "journeyCounts", "journeyRuns", "journeySignals"])
    expect(await world.sql(`SELECT * FROM ${table}`)).toEqual([]);
  expect(await world.sql("SELECT bytes FROM storedBytes WHERE pool = 'runs'")).toEqual([{ bytes: 0 }]);
});

test("runs past a person's limit or the plan's room do not start, and are counted", async () => {
  const { world, app, raise, get } = await start(CART, { plan: "free" });
  const events = Array.from({ length: 102 }, (_, id) => ({ name: "cart", userId: "ana", data: { id } }));
  await app.ok("POST", "/events/batch", { events });
  await world.drain();
  expect((await get()).runs).toMatchObject({ active: 100, overLimit: 2 });
  await world.sql("UPDATE storedBytes SET bytes = 16e6 WHERE pool = 'runs'");
  await raise("cart", {}, { userId: "bo" });
  await world.drain();
  expect((await get()).runs).toMatchObject({ active: 100, overLimit: 3 });
});

test("an event that concerns no run writes nothing for journeys, and waiting runs share one wake-up call", async () => {
  const { world, raise } = await start();
  for (const userId of ["a", "b", "c"]) {
    await raise("cart", {}, { userId });
    await world.run(SECOND);
  }
  expect(world.queues.waiting).toHaveLength(1);
  const before = await world.sql("SELECT * FROM journeys");
  for (const name of ["purchase", "viewed"]) await raise(name);
  expect([await world.sql("SELECT * FROM journeys"), await world.sql("SELECT * FROM journeySignals")]).toEqual([
    before,
    [],
  ]);
});

test("cron wakes a journey whose call was lost, and many runs go by the batch", async () => {
  const { world, app, get } = await start();
  await app.subscribeMany(600, (index) => ({ userId: `u${index}` }));
  const events = Array.from({ length: 600 }, (_, id) => ({ name: "cart", userId: `u${id}`, data: { id } }));
  await app.ok("POST", "/events/batch", { events });
  world.queues.waiting.length = 0;
  await world.run(HOUR, { tick: 20 * MINUTE });
  expect((await get()).counts[1]).toMatchObject({ entered: 600, sent: 600 });
  expect(await world.sql("SELECT count(*) AS batches FROM batches")).toEqual([{ batches: 2 }]);
});

test("a click counts on its step, and reports name the journey", async () => {
  const { world, app, ana, raise, get } = await start();
  await raise("cart", { id: "A" });
  await world.run(HOUR);
  await app.ok("POST", "/receipts", { receipt: ana.received()[0].shirase.receipt, event: "clicked" });
  await world.run(MINUTE);
  expect((await get()).counts[1]).toMatchObject({ sent: 1, clicked: 1 });
  expect((await app.ok("GET", "/reports?by=label")).data).toMatchObject([{ key: "j", sent: 1, clicked: 1 }]);
});

test("a large step is planned in pages, which part no user's devices", async () => {
  const locales = Object.fromEntries(
    ["de", "fr", "ja", "es", "it"].map((tag) => [tag, { title: "T", body: "x".repeat(3000) }]),
  );
  const { world, app, get } = await start({
    trigger: { event: "go" },
    steps: [send("Large", { locales, inbox: true })],
  });
  const devices = await app.subscribeMany(220, (index) => ({ userId: `u${index % 20}` }));
  await app.ok("POST", "/events/batch", {
    events: Array.from({ length: 20 }, (_, id) => ({ name: "go", userId: `u${id}` })),
  });
  await world.run(MINUTE);
  expect(devices.filter(({ requests }) => requests.length !== 1)).toEqual([]);
  expect(await world.sql("SELECT revision AS pages, entries FROM notifications")).toEqual([{ pages: 2, entries: 20 }]);
  expect((await get()).counts[0].sent).toBe(220);
});

test("an app's journeys, and the versions that people are in, are bounded", async () => {
  const { world, app, put, raise } = await start();
  const withWait = (wait: number) => ({ ...CART, steps: [{ wait }, send("Later")] });
  await raise("cart");
  await world.drain();
  await world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 49)
    INSERT INTO journeyVersions SELECT appId, journeyId, -i, keyField, exitOn, listensTo, definition, messages FROM journeyVersions, n`);
  await world.sql(`INSERT INTO journeyCounts (appId, journeyId, version, step, waiting)
    SELECT appId, journeyId, version, 'steps.0', 1 FROM journeyVersions WHERE version < 0`);
  expect((await app.api("PUT", "/journeys/j", withWait(5))).body.error).toContain("still in 50 versions");
  await put({ ...withWait(5), running: "stop" });

  await world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 48)
    INSERT INTO journeys (appId, label, enabled, version, listensTo, queue, createdAt, updatedAt)
    SELECT appId, i, 0, 1, '[]', queue, 0, 0 FROM journeys, n`);
  await app.ok("PUT", "/journeys/last", CART);
  expect((await app.api("PUT", "/journeys/over", CART)).body.error).toContain("an app can have 50 journeys");
});

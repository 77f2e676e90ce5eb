import { expect, test } from "vitest";
import { click, VARIANTS, whoGot } from "../../../../../tests/harness/experiments.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR } from "../../../../../tests/harness/world.ts";

async function setUp(count, fieldsOf = (index) => ({ userId: `u${index}` })) {
  const world = await createWorld();
  const app = await world.tenant();
  return { world, app, devices: await app.subscribeMany(count, fieldsOf) };
}

test("each user gets one variant on all their devices, and each variant has its own counts", async () => {
  const { world, app, devices } = await setUp(200, (index) => ({ userId: `u${index % 100}` }));
  devices[0].answerAlways(410);
  const id = await app.send({ variants: VARIANTS, url: "/sale", campaign: "spring" });
  for (let user = 1; user < 100; user++) expect(devices[user].titles()).toEqual(devices[user + 100].titles());
  const [a, b] = [whoGot(devices, "A"), whoGot(devices, "B")];
  expect(a.length + b.length).toBe(199);
  expect(Math.min(a.length, b.length)).toBeGreaterThan(40);
  expect(b[0].received()[0].notification).toMatchObject({ body: "World", navigate: "https://shop.example.com/sale" });
  expect(await app.notification(id)).toMatchObject({ winner: { name: "plain", significant: false } });

  await click(world, [a[0], ...b.slice(0, 30), b[0]]);
  const { variants, winner, payload } = await app.notification(id);
  expect(variants).toMatchObject([
    { name: "plain", counts: { sent: a.length, clicked: 1, pending: 0 }, rate: 1 / a.length },
    { name: "urgent", counts: { sent: b.length, clicked: 30, pending: 0 }, rate: 30 / b.length },
  ]);
  expect(variants[0].counts.gone + variants[1].counts.gone).toBe(1);
  expect(variants[0].counts.targeted + variants[1].counts.targeted).toBe(200);
  expect(variants[0].interval.high).toBeLessThan(variants[1].interval.low);
  expect(winner).toEqual({ name: "urgent", significant: true });
  expect(payload).toMatchObject({ variants: VARIANTS, campaign: "spring" });
  expect(await world.sql("SELECT count(*) AS n FROM batches WHERE messages IS NOT NULL")).toEqual([{ n: 0 }]);

  await world.run(32 * DAY, { tick: 16 * DAY });
  expect(await world.sql("SELECT * FROM variantCounts")).toEqual([]);
});

test("variants that each have a title and a body need none on the send", async () => {
  const { world, app, devices } = await setUp(1);
  const variants = VARIANTS.map((variant) => ({ ...variant, body: `${variant.title}!` }));
  const { id } = await app.ok("POST", "/notify", { variants, to: { userIds: ["u0"] } });
  expect(await app.notification(id)).toMatchObject({ title: "A", body: "A!", winner: null });
  await world.drain();
  const { title, body } = devices[0].received()[0].notification;
  expect(body).toBe(`${title}!`);

  const later = (await app.ok("POST", "/notify", { variants, delay: 60 })).id;
  const changed = await app.ok("PATCH", `/notifications/${later}`, { variants: variants.toReversed() });
  expect(changed).toMatchObject({ title: "B", body: "B!" });
});

test("the inbox, the log and the trace show each person their own variant, and a click marks it read", async () => {
  const { world, app, devices } = await setUp(40);
  const id = await app.send({ variants: VARIANTS, inbox: true });
  expect((await app.notification(id)).inbox.stored).toBe(40);
  for (const { name, title } of VARIANTS) {
    const [device] = whoGot(devices, title);
    const userId = `u${devices.indexOf(device)}`;
    await click(world, [device]);
    expect((await app.me(userId, "GET", "/inbox")).body.data).toMatchObject([{ title, readAt: expect.any(String) }]);
    expect(await app.deliveries(id, `&userId=${userId}`)).toMatchObject([{ variant: name }]);
    expect((await app.ok("GET", `/users/${userId}/deliveries`)).data).toMatchObject([{ title }]);
    expect((await app.ok("GET", `/trace?userId=${userId}`)).data).toMatchObject([
      { title, inbox: true, deliveries: [{ variant: name }] },
    ]);
  }
});

test("a variant is laid over the template, and is translated and rendered for its reader", async () => {
  const { world, app, devices } = await setUp(40, (index) => ({ userId: `u${index}`, locale: "de" }));
  await app.ok("PUT", "/templates/sale", { payload: { ...HELLO, url: "/{{ vars.page }}" } });
  const variants = VARIANTS.map((variant) => ({
    ...variant,
    locales: { de: { title: `${variant.title} für {{ user.id }}`, body: "Welt" } },
  }));
  const { warnings } = await app.ok("POST", "/notify", { template: "sale", vars: { page: "sale" }, variants });
  await world.drain();
  expect(warnings).toBeUndefined();
  const letters = devices.map((device, index) => device.titles()[0].replace(` für u${index}`, ""));
  expect(new Set(letters)).toEqual(new Set(["A", "B"]));
  expect(devices[0].received()[0].notification.navigate).toBe("https://shop.example.com/sale");

  const shared = await app.ok("POST", "/notify", { ...HELLO, locales: { de: HELLO }, variants: VARIANTS });
  expect(shared.warnings).toEqual([expect.stringContaining("Readers of de get the same translation")]);
});

test("a scheduled send's variants can be changed, and a change that none of them would show is refused", async () => {
  const { world, app, devices } = await setUp(40);
  const id = await app.notify({ variants: VARIANTS, sendAt: new Date(world.now + HOUR).toISOString() });
  const hidden = await app.api("PATCH", `/notifications/${id}`, { title: "Unseen" });
  expect(hidden.body.error).toContain("every variant has its own");
  await app.ok("PATCH", `/notifications/${id}`, { body: "New", variants: [VARIANTS[0], { name: "c", title: "C" }] });
  await world.run(HOUR);
  const seen = devices.map((device) => device.received()[0].notification).map(({ title, body }) => title + body);
  expect(new Set(seen)).toEqual(new Set(["ANew", "CNew"]));
});

test("under a replace key every variant goes out, and the next send replaces each one's entry", async () => {
  const { world, app, devices } = await setUp(20);
  const send = { to: { userIds: devices.map((_, index) => `u${index}`) }, replaceKey: "cart", inbox: true };
  await app.send({ ...send, variants: VARIANTS });
  expect(new Set(devices.map((device) => device.titles().join()))).toEqual(new Set(["A", "B"]));
  world.advance(1);
  await app.send({ ...send, variants: VARIANTS.map(({ name }) => ({ name, title: "Newer" })) });
  for (const title of ["A", "B"]) {
    const userId = `u${devices.indexOf(whoGot(devices, title)[0])}`;
    expect((await app.me(userId, "GET", "/inbox")).body.data).toMatchObject([{ title: "Newer" }]);
  }
});

test("erasing the only user while their push waits ends it cleanly, with their variant's text", async () => {
  const { world, app, devices } = await setUp(1);
  devices[0].answerAlways(503);
  const variants = Array.from({ length: 8 }, (_, index) => ({ name: `v${index}`, title: `Secret ${index}` }));
  const ids = [];
  for (; ids.length < 4; world.advance(1)) ids.push(await app.send({ variants, to: { userIds: ["u0"] } }));
  await app.ok("DELETE", "/users/u0");
  await world.settle();
  for (const id of ids) expect(await app.notification(id)).toMatchObject({ status: "done", counts: { skipped: 1 } });
  expect(JSON.stringify(await world.sql("SELECT * FROM notifications"))).not.toContain("Secret");
});

test("what cannot be divided is refused, with the field named", async () => {
  const { app } = await setUp(0);
  const nine = Array.from({ length: 9 }, (_, index) => ({ name: `v${index}` }));
  for (const [fields, message] of [
    [{ variants: [VARIANTS[0]] }, "variants: must have at least 2"],
    [{ variants: nine }, "variants: must have at most 8"],
    [{ variants: [VARIANTS[0], VARIANTS[0]] }, "variants: must each have a name of their own"],
    [{ variants: [VARIANTS[0], { name: "long", body: "x".repeat(4000) }] }, "variants.1.body: makes a push of"],
    [{ variants: [VARIANTS[0], { name: "b", title: "{% if %}" }], vars: {} }, "variants.1.title"],
    [{ variants: VARIANTS, body: undefined }, "body: is required"],
    [{ test: { share: 0.2, decideAfter: 60 } }, "test: needs variants"],
    [{ variants: VARIANTS, test: { share: 20, decideAfter: 60 } }, "test.share: must be a share from 0 to 1"],
    [{ variants: VARIANTS, test: { share: 0, decideAfter: 60 } }, "test.share: must be more than 0"],
    [{ holdout: 10 }, "holdout: must be a share from 0 to 1"],
    [{ spreadOver: 8 * 86_400 }, "spreadOver: "],
    [
      { holdout: 0.1, to: { userIds: ["a"] }, digest: { key: "k", window: 60 } },
      "digest: cannot be used with variants",
    ],
  ])
    expect((await app.api("POST", "/notify", { ...HELLO, ...fields })).body.error).toContain(message);
  const bulk = await app.api("POST", "/notify/bulk", {
    messages: [{ ...HELLO, to: { userIds: ["a"] }, holdout: 0.1 }],
  });
  expect(bulk.body.error).toContain("messages.0.holdout: divides an audience");
});

import { expect, test } from "vitest";
import { FEED_URL, serveBlog } from "../../../../tests/harness/blog.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, MINUTE } from "../../../../tests/harness/world.ts";

const INBOX_ONLY = { inbox: true, push: false };
const ANA = { to: { userIds: ["ana"] } };

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "ana" });
  const entries = async () => (await app.ok("GET", "/users/ana/inbox")).data;
  return { world, app, device, entries };
}

test("a template with push: false only stores an entry, unless the send says otherwise", async () => {
  const { world, app, device, entries } = await setUp();
  await app.ok("PUT", "/templates/quiet", { payload: { ...HELLO, ...INBOX_ONLY } });
  for (const own of [ANA, {}, { ...ANA, push: true, title: "Pushed" }]) {
    await app.ok("POST", "/notify", { template: "quiet", ...own });
    await world.drain();
  }
  expect(device.titles()).toEqual(["Pushed"]);
  expect(await entries()).toMatchObject([{ title: "Pushed" }, HELLO, HELLO]);
});

test("push: false is refused where it would send nothing, or be passed over", async () => {
  const { app } = await setUp();
  await app.ok("PUT", "/templates/quiet", { payload: { ...HELLO, ...INBOX_ONLY } });
  const rule = { time: "09:00", payload: { template: "quiet" } };
  for (const [request, path] of [
    [["PUT", "/templates/other", { payload: { ...HELLO, push: false } }], "payload.push"],
    [["POST", "/notify", { template: "quiet", inbox: false }], "push"],
    [["PUT", "/users/ana/reminders/a", rule], "payload.template"],
    [["PUT", "/schedules/a", rule], "payload.template"],
  ]) {
    expect.soft(await app.api(...request)).toMatchObject({ status: 400, body: { issues: [{ path }] } });
  }
});

test("Liquid that is not pushed has the room of an entry, in the inbox and in a preview", async () => {
  const { world, app, entries } = await setUp();
  const payload = { ...INBOX_ONLY, title: "Terms", body: "x".repeat(5000), data: "y".repeat(5000), vars: {} };
  await app.ok("POST", "/notify", { ...payload, ...ANA });
  await world.drain();
  expect((await entries()).map(({ body }) => body.length)).toEqual([5000]);
  expect((await app.ok("POST", "/templates/preview", { payload })).body).toHaveLength(5000);
});

test("a journey and a feed that name such a template push nothing either", async () => {
  const { world, app, device, entries } = await setUp();
  await app.ok("PUT", "/templates/quiet", { payload: { ...HELLO, ...INBOX_ONLY } });
  await app.ok("PUT", "/journeys/j", { trigger: { event: "cart" }, steps: [{ send: { template: "quiet" } }] });
  await app.ok("POST", "/events", { name: "cart", userId: "ana" });
  const blog = serveBlog(world, [{ slug: "old" }]);
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL, payload: { template: "quiet" } });
  await world.drain();
  blog.list([{ slug: "new", date: world.now }]);
  await world.run(10 * MINUTE, { tick: MINUTE });
  expect([device.titles(), await entries()]).toMatchObject([[], [HELLO, HELLO]]);
});

import { PLANS } from "@shirase/contract/plans";
import { expect, test } from "vitest";
import { accountsWorld, operatorOf } from "../../../../tests/harness/members.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { DAY, utcMonth } from "../platform/time.ts";

const TINY = { name: "Tiny", limits: { apps: 2, subscribers: 5, monthlySends: 1 } };

async function service() {
  const world = await accountsWorld({}, { databases: 2 });
  const operator = await operatorOf(world);
  const listed = async () => (await world.request("GET", "/api/v1/plans")).body.data;
  return { world, operator, listed };
}

test("anyone reads the public plans, smallest first, and never a Stripe id", async () => {
  const { operator, listed } = await service();
  expect((await listed()).map(({ label, limits }) => [label, limits])).toEqual(Object.entries(PLANS));
  const price = { amount: 500, currency: "USD", interval: "month" };
  await operator.ok("PUT", "/v1/operator/plans/tiny", { ...TINY, price, stripePriceId: "price_1" });
  await operator.ok("PUT", "/v1/operator/plans/secret", { ...TINY, public: false });
  const [first, ...others] = await listed();
  expect(first).toEqual({
    label: "tiny",
    name: "Tiny",
    limits: { ...TINY.limits, storageBytes: 32e6 },
    price,
    purchasable: false,
  });
  expect(others.map(({ label }) => label)).toEqual(["free", "pro", "unlimited"]);
  expect(await operator.code("PUT", "/v1/operator/plans/twin", { ...TINY, stripePriceId: "price_1" })).toBe("CONFLICT");
});

test("a plan's limits, their change, and a team's overrides each hold at the next send", async () => {
  const { world, operator } = await service();
  const app = await world.tenant();
  await app.subscribe();
  const team = `/v1/operator/teams/${app.teamId}`;
  const sends = async () => [
    (await app.api("POST", "/notify", HELLO)).status,
    (await app.api("POST", "/notify", HELLO)).status,
  ];
  await operator.ok("PUT", "/v1/operator/plans/tiny", TINY);
  await operator.ok("PATCH", team, { plan: "tiny" });
  expect(await sends()).toEqual([202, 429]);
  await operator.ok("PUT", "/v1/operator/plans/tiny", { ...TINY, limits: { ...TINY.limits, monthlySends: 2 } });
  expect(await sends()).toEqual([202, 429]);
  const { usage } = await operator.ok("PATCH", team, { limitOverrides: { monthlySends: null } });
  expect([usage.sends.limit, usage.subscribers.limit, await sends()]).toEqual([null, 5, [202, 202]]);
  await operator.ok("PATCH", team, { limitOverrides: {} });
  expect(await sends()).toEqual([429, 429]);
});

test("no team is left on a plan that does not exist", async () => {
  const { operator } = await service();
  const team = `/v1/operator/teams/${operator.teamId}`;
  for (const plan of ["tiny", "constructor"])
    expect(await operator.code("PATCH", team, { plan })).toBe("INVALID_INPUT");
  await operator.ok("PUT", "/v1/operator/plans/tiny", TINY);
  await operator.ok("PATCH", team, { plan: "tiny" });
  for (const label of ["tiny", "pro"])
    expect(await operator.code("DELETE", `/v1/operator/plans/${label}`)).toBe("CONFLICT");
  await operator.ok("PATCH", team, { plan: "free" });
  await operator.ok("DELETE", "/v1/operator/plans/tiny");
  expect(await operator.code("DELETE", "/v1/operator/plans/tiny")).toBe("NOT_FOUND");
});

test.each([
  ["unlimited", 1_000_000, ["First", "Again"]],
  ["enterprise", null, ["First"]],
])("how long %s keeps event keys follows its limit on sends, not its label", async (plan, monthlySends, titles) => {
  const { world, operator } = await service();
  await operator.ok("PUT", `/v1/operator/plans/${plan}`, { ...TINY, limits: { ...TINY.limits, monthlySends } });
  const app = await world.tenant({ plan });
  const device = await app.subscribe();
  await world.sql(
    "REPLACE INTO usage (teamId, month, eventKeys) VALUES (?, ?, 300000)",
    app.teamId,
    utcMonth(world.now),
  );
  await app.send({ title: "First", eventKey: "once" });
  world.advance(31 * DAY);
  await world.cron();
  await app.send({ title: "Again", eventKey: "once" });
  expect(device.titles()).toEqual(titles);
});

import { expect, test } from "vitest";
import { createMeter } from "../../../../../tests/harness/meter.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR } from "../../../../../tests/harness/world.ts";

const list = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const ORDERS = { trigger: { event: "order" }, key: "id", exitOn: ["refund"], steps: [{ send: HELLO }] };

async function start(journeys: object[], plan = "pro") {
  const world = await createWorld();
  const measure = createMeter(world);
  const app = await world.tenant({ plan });
  for (const [index, journey] of journeys.entries()) await app.ok("PUT", `/journeys/j${index}`, journey);
  const raise = (name: string, count: number, dataOf = (id: number): object => ({ id })) =>
    app.api("POST", "/events/batch", { events: list(count, (id) => ({ name, userId: "ana", data: dataOf(id) })) });
  return { world, app, measure, raise };
}

test("a person's ended runs are read once for a batch of events, and not once for each", async () => {
  const { world, app, measure, raise } = await start([{ ...ORDERS, reentry: "never" }]);
  for (const round of [0, 1, 2]) {
    await raise("order", 100, (id) => ({ id: `${round}-${id}` }));
    await world.settle();
  }
  world.advance(2 * DAY);
  const storing = await measure(() => raise("refund", 300));
  await raise("order", 300, (id) => ({ id: id < 299 ? `${id % 3}-${id % 100}` : "new" }));
  const playing = await measure(() => world.settle());
  expect.soft(storing.total.rowsRead, storing.costliest).toBeLessThan(10_000);
  expect.soft(playing.total.rowsRead, playing.costliest).toBeLessThan(10_000);
  expect((await app.ok("GET", "/journeys/j0")).runs.entered).toBe(301);
});

test("a page of events with the longest keys does not stop a journey", async () => {
  const { world, app, raise } = await start([
    { ...ORDERS, reentry: "never", steps: [{ wait: 86_400 }, { send: HELLO }] },
  ]);
  for (const round of [0, 1, 2, 3, 4])
    expect((await raise("order", 100, (id) => ({ id: `${round}-${id}`.padEnd(4085, "x") }))).status).toBe(202);
  await world.run(HOUR);
  expect((await app.ok("GET", "/journeys/j0")).runs).toMatchObject({ entered: 100, overLimit: 400 });
});

test("events that journeys multiply are bounded for a request, and while they wait", async () => {
  const { world, app, raise } = await start(
    list(20, () => ({ trigger: { event: "order" }, steps: [{ wait: 60 }, { send: HELLO }] })),
    "free",
  );
  const large = () => ({ text: "x".repeat(4000) });
  expect((await raise("order", 240, large)).body).toMatchObject({ code: "PAYLOAD_TOO_LARGE" });
  expect((await raise("order", 100, large)).status).toBe(202);
  const { body, headers } = await raise("order", 1);
  expect([body.code, headers.get("Retry-After")]).toEqual(["RATE_LIMITED", "60"]);
  expect((await raise("unheard", 240, large)).status).toBe(202);
  await world.drain();
  expect((await raise("order", 1)).status).toBe(202);
  expect((await app.ok("GET", "/users/ana/events?limit=1000")).data).toHaveLength(341);
});

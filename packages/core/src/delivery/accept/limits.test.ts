import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, HOUR } from "../../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  return { world, app: await world.tenant(options) };
}

const times = (count: number, request) => Promise.all(Array.from({ length: count }, request));

describe("idempotency keys", () => {
  const keyed = (key: string) => ({ headers: { "Idempotency-Key": key } });

  test("concurrent repeats get one answer, and send and cost once, even when nothing more would fit", async () => {
    const { world, app } = await setUp({ plan: "free" });
    const device = await app.subscribe();
    await app.use({ sends: 29_999 });
    const answers = await times(20, () => app.api("POST", "/notify", HELLO, keyed("order-7")));
    await world.drain();
    answers.push(await app.api("POST", "/notify", { body: HELLO.body, title: HELLO.title }, keyed("order-7")));

    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect(answers[0].status).toBe(202);
    expect(device.requests).toHaveLength(1);
  });

  test("the same key with another body is a conflict, and in another app a new send", async () => {
    const { world, app } = await setUp();
    const { id } = await app.ok("POST", "/notify", HELLO, keyed("a"));
    expect((await app.api("POST", "/notify", { ...HELLO, body: "Other" }, keyed("a"))).body.code).toBe(
      "IDEMPOTENCY_CONFLICT",
    );
    expect((await (await world.tenant()).ok("POST", "/notify", HELLO, keyed("a"))).id).not.toBe(id);
  });
});

describe("the monthly limit", () => {
  test("is exact under concurrent requests, and refuses whole what does not fit", async () => {
    const { world, app } = await setUp({ plan: "free" });
    await app.subscribeMany(3);
    await app.use({ sends: 29_990 });
    const answers = await times(12, () => app.api("POST", "/notify", HELLO));
    await world.drain();

    expect(answers.filter(({ status }) => status !== 202)).toMatchObject(
      Array(9).fill({
        status: 429,
        body: { code: "MONTHLY_LIMIT_EXCEEDED", upgrade_url: `https://push.example.com/plan?team=${app.teamId}` },
      }),
    );
    expect([world.push.requests.length, (await app.stats()).monthlySent]).toEqual([9, 29_999]);
  });

  test("gives back to the month that was charged, and settles an audience that shrank", async () => {
    const world = await createWorld({ start: "2027-03-31T23:59:00Z" });
    const app = await world.tenant();
    const [leaving] = [await app.subscribe(), await app.subscribe()];
    const id = await app.notify({ ttl: 60 });
    await app.ok("DELETE", `/subscriptions/${leaving.id}`);
    world.advance(HOUR);
    await world.drain();
    expect(await app.counts(id)).toMatchObject({ targeted: 1, missed: 1 });
    expect(await world.sql("SELECT month, sends FROM usage")).toEqual([{ month: "2027-03", sends: 0 }]);
  });

  test("a scheduled send is warned of, and charged when it fires", async () => {
    const { world, app } = await setUp({ plan: "free" });
    await app.subscribeMany(3);
    await app.use({ sends: 29_998 });
    const { id, warnings } = await app.ok("POST", "/notify", {
      ...HELLO,
      sendAt: new Date(world.now + HOUR).toISOString(),
    });
    expect(warnings).toEqual([expect.stringContaining("1 send will not fit")]);
    expect((await app.stats()).monthlySent).toBe(29_998);
    await world.settle();
    expect((await app.deliveries(id)).map(({ code }) => code)).toEqual(["accepted", "accepted", "monthly_limit"]);
    expect((await app.stats()).monthlySent).toBe(30_000);
  });
});

import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../tests/harness/calendar.ts";

describe("preferences", () => {
  test("a PUT keeps what it leaves out, null clears, and a user cannot tag themselves", async () => {
    const { app } = await setUp();
    await app.ok("PUT", "/users/ana", {
      locale: "ja",
      tags: ["vip"],
      preferences: { categories: { a: false }, quietHours: { start: "22:00", end: "7:00" } },
    });
    await app.me("ana", "PUT", "", { preferences: { categories: { b: false } } });
    expect((await app.me("ana", "PUT", "", { tags: ["operator"] })).body.code).toBe("INSUFFICIENT_SCOPE");
    expect(await app.ok("GET", "/users/ana")).toMatchObject({
      locale: "ja",
      tags: ["vip"],
      preferences: { categories: { a: false, b: false }, quietHours: { end: "07:00" } },
    });
    expect((await app.ok("PUT", "/users/ana", { preferences: { quietHours: null } })).preferences).toEqual({
      categories: { a: false, b: false },
    });
  });

  test.each([
    [{ categories: { meals: false } }, "category_off"],
    [{ pausedUntil: "2027-03-11T00:00:00Z" }, "paused"],
    [{ quietHours: { start: "11:00", end: "14:00" } }, "quiet_hours"],
  ])("%j is checked at send time, on the user or on a device with none", async (preferences, code) => {
    const { world, app } = await setUp();
    const [own, anonymous] = [await app.subscribe({ userId: "ana" }), await app.subscribe()];
    for (const device of [own, anonymous]) device.answer(503);
    const id = await app.send({ category: "meals", ttl: 3600 });
    await app.me("ana", "PUT", "", { preferences });
    await app.ok("POST", "/subscriptions", { ...anonymous.subscription, preferences }, { key: app.keys.subscribe });
    await world.settle();
    expect(await app.deliveries(id)).toMatchObject(Array(2).fill({ outcome: "skipped", code }));
  });

  test("quiet hours are in the reminder's zone where the person's own is unknown", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await app.ok("PUT", "/users/ana", { preferences: { quietHours: { start: "21:00", end: "21:30" } } });
    await remind({ time: "21:01", timezone: "Asia/Tokyo" });
    await world.settle();
    expect(sentAt(device)).toEqual(["10T12:30:00"]);
  });

  test("quiet hours across midnight defer a send until they end, and bypassQuietHours passes", async () => {
    const { world, app } = await setUp();
    const preferences = { quietHours: { start: "21:00", end: "07:00" }, categories: { meals: false } };
    const [tokyo, london] = await app.subscribeMany(2, (index) => ({
      timezone: ["Asia/Tokyo", "Europe/London"][index],
      preferences,
    }));
    const id = await app.send({ category: "news" });
    await app.send({ bypassQuietHours: true });
    expect((await app.deliveries(id))[0]).toMatchObject({
      outcome: "pending",
      code: "quiet_hours",
      nextAttemptAt: "2027-03-10T22:00:00.000Z",
    });
    await world.settle();
    expect([sentAt(tokyo), sentAt(london)]).toEqual([
      ["10T12:00:00", "10T22:00:00"],
      ["10T12:00:00", "10T12:00:00"],
    ]);
  });
});

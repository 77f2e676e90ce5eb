import { expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR } from "../../../../../tests/harness/world.ts";

const JA = { ja: { title: "やあ", body: "世界", url: "/ja" } };

test("a notification gives back the whole of what was sent, and a bulk has no one payload", async () => {
  const { app } = await oneDevice();
  const payload = {
    ...HELLO,
    icon: "/a.png",
    data: { order: [7] },
    locales: JA,
    appBadge: 3,
    ttl: 600,
    urgency: "low",
    collapseKey: "order",
    category: "orders",
    inbox: true,
    private: true,
    eventKey: "shipped",
    resources: ["order:7"],
    sendAt: "2027-03-11T00:00:00.000Z",
  };
  const id = await app.notify({ ...payload, to: { userIds: ["ana"] } });
  expect((await app.notification(id)).payload).toEqual(payload);
  expect((await app.ok("GET", "/notifications")).data[0]).not.toHaveProperty("payload");

  const bulk = await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, to: { userIds: ["ana"] } }] });
  expect((await app.notification(bulk.id)).payload).toBeNull();
});

/** 09:00 on March 11 in Tokyo has passed, and in London and New York it has not. */
async function afterFirstZone(fields = {}) {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = [];
  for (const timezone of ["Asia/Tokyo", "Europe/London", "America/New_York"])
    devices.push(await app.subscribe({ timezone, userId: timezone, locale: "ja" }));
  const id = await app.notify({ localTime: "2027-03-11T09:00", ...fields });
  await world.run(13 * HOUR);
  const change = (body) => app.api("PATCH", `/notifications/${id}`, body);
  const arrivals = () =>
    devices.map(({ requests }) => requests.map(({ at }) => new Date(at).toISOString().slice(8, 16)));
  return { world, app, devices, id, change, arrivals };
}

test("a local-time send's text can be changed for the zones that are still to come", async () => {
  const { world, app, devices, id, change, arrivals } = await afterFirstZone();
  expect(await app.notification(id)).toMatchObject({ status: "sending", changeable: true });
  expect((await change({ locales: JA })).body).toMatchObject({ payload: { locales: JA } });
  await world.run(DAY);
  expect(devices.map((device) => device.titles())).toEqual([["Hello"], ["やあ"], ["やあ"]]);
  expect(arrivals()).toEqual([["11T00:00"], ["11T09:00"], ["11T14:00"]]);
  expect(await app.notification(id)).toMatchObject({ status: "done", changeable: false });
  expect((await change({ title: "Late" })).status).toBe(409);
});

test.each([
  ["2027-03-11T18:00", [["11T00:00"], ["11T18:00"], ["11T23:00"]]],
  ["2027-03-11T00:30", [["11T00:00"], ["11T01:00"], ["11T05:30"]]],
  ["2027-03-13T09:00", [["11T00:00"], ["13T09:00"], ["13T14:00"]]],
])("moved to %s, it still reaches each device and inbox once", async (localTime, expected) => {
  const { world, app, id, change, arrivals } = await afterFirstZone({ inbox: true });
  expect((await change({ localTime })).status).toBe(200);
  await world.run(4 * DAY, { tick: 4 * HOUR });
  expect(arrivals()).toEqual(expected);
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { targeted: 3 }, inbox: { stored: 3 } });
  expect(await app.stats()).toMatchObject({ monthlySent: 3 });
});

test("a local-time send that has begun cannot move to one instant, nor be changed once canceled", async () => {
  const { app, id, change } = await afterFirstZone();
  const refused = await change({ sendAt: "2027-03-12T00:00:00Z" });
  expect([refused.status, refused.body.error]).toEqual([409, expect.stringContaining("localTime")]);
  await app.ok("POST", `/notifications/${id}/cancel`);
  expect((await change({ title: "Late" })).status).toBe(409);
});

test("a cancel says where the notification stood", async () => {
  const { world, app, device } = await oneDevice();
  const cancel = async (id: string) => {
    const { previousStatus, status } = await app.ok("POST", `/notifications/${id}/cancel`);
    return `${previousStatus} to ${status}`;
  };
  const scheduled = await app.notify({ sendAt: "2027-03-11T00:00:00Z" });
  expect([await cancel(scheduled), await cancel(scheduled)]).toEqual(["scheduled to canceled", "canceled to canceled"]);
  expect(await cancel(await app.notify())).toBe("queued to canceled");
  expect(await cancel(await app.send())).toBe("done to done");
  device.answer(503);
  expect(await cancel(await app.send())).toBe("sending to canceled");
  await world.settle();
  expect(device.titles()).toEqual(["Hello"]);
});

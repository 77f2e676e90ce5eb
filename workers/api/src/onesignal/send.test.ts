import { parse } from "@shirase/contract/parse";
import { expect, test } from "vitest";
import { createWorld, DAY, HOUR } from "../../../../tests/harness/world.ts";
import { OneSignalRequest } from "./request.ts";
import { toSend } from "./send.ts";
import { toLocalTime } from "./timing.ts";

const NOW = Date.parse("2027-03-10T12:00:00Z");
const translate = (fields: object) =>
  toSend(parse(OneSignalRequest, { contents: { en: "Hello" }, included_segments: ["All"], ...fields }), "Shop", NOW);
const tag = (key: string, relation: string, value?: string) => ({ field: "tag", key, relation, value });

test("AND binds tighter than OR, and a numeric text is a number", () => {
  const filters = [tag("level", ">", "10"), tag("zip", "=", "007"), { operator: "OR" }, tag("vip", "not_exists")];
  expect(translate({ filters }).to.where.all[0].any).toEqual([
    {
      all: [
        { field: "device.level", op: "gt", value: 10 },
        { field: "device.zip", op: "in", value: ["007"] },
      ],
    },
    { all: [{ not: { field: "device.vip", op: "exists" } }] },
  ]);
});

test.each([
  [
    { android_channel_id: "x", ios_sound: "y", app_id: "z" },
    { title: "Shop", body: "Hello", ttl: 259_200 },
  ],
  [
    { ttl: 0, web_push_topic: "score" },
    { ttl: 60, tag: "score" },
  ],
  [
    { contents: { en: "Hello", de: "Hallo" }, headings: { en: "Hi" } },
    { locales: { de: { title: "Hi", body: "Hallo" } } },
  ],
  [{ send_after: "2027-03-11 14:00:00 GMT-0700" }, { sendAt: "2027-03-11T21:00:00.000Z" }],
  [{ send_after: "September 24th 2027, 2:00:00 pm UTC-07:00" }, { sendAt: "2027-09-24T21:00:00.000Z" }],
  [{ send_after: "Fri Sep 24 2027 14:00:00 GMT-0700 (PDT)" }, { sendAt: "2027-09-24T21:00:00.000Z" }],
  [
    { ttl: "90", priority: "10", enable_frequency_cap: false },
    { ttl: 90, urgency: "high", bypassCaps: true },
  ],
  [{ global_image: "https://example.com/a.png" }, { image: "https://example.com/a.png" }],
  [
    { isChromeWeb: true, isFirefox: true, isSafari: true, include_unsubscribed: false, delayed_option: "" },
    { to: undefined },
  ],
  [{ include_aliases: { external_id: ["u1"] }, included_segments: [] }, { to: { userIds: ["u1"] } }],
  [{ excluded_segments: ["Staff"] }, { to: { where: { all: [{ not: { any: [{ segment: "Staff" }] } }] } } }],
])("%j becomes %j", (theirs, ours) => {
  expect(translate(theirs)).toMatchObject(ours);
});

test.each([
  [{ included_segments: [] }, "Name an audience"],
  [{ included_segments: null, include_external_user_ids: [] }, "Name an audience"],
  [{ include_aliases: { external_id: [] } }, "external_id: must not be an empty list"],
  [{ sms_from: "+15550100" }, "only pushes"],
  [{ headings: { de: "Hallo {{ first_name }}" } }, "headings: holds Liquid"],
  [{ template_id: "be4a8044", contents: null }, "template_id: cannot be honoured"],
  [{ send_after: "March 12" }, "send_after: must be a time"],
  [{ send_after: "9999-12-31", delayed_option: "timezone" }, "send_after: is more than a year"],
  [{ include_subscription_ids: ["x"] }, "include_subscription_ids"],
  [{ include_aliases: { onesignal_id: ["x"] } }, "include_aliases"],
  [{ filters: [{ field: "amount_spent", relation: ">", value: "0" }] }, "filters.0"],
  [{ filters: [tag("a", "exists"), { operator: "OR" }] }, "each side of OR"],
  [{ isIos: true }, "isIos"],
  [{ target_channel: "email" }, "target_channel"],
  [{ delayed_option: "last-active" }, "delayed_option"],
  [{ contents: { de: "Hallo" } }, "under en"],
])("%j is refused", (theirs, cause) => {
  expect(() => translate(theirs)).toThrow(cause);
});

test.each([
  ["9:00AM", ["America/New_York"], "2027-03-10T09:00"],
  ["9:00AM", ["America/New_York", "Europe/Berlin"], "2027-03-11T09:00"],
  ["12:30 am", ["Pacific/Kiritimati"], "2027-03-12T00:30"],
  ["21:45", ["UTC"], "2027-03-10T21:45"],
])("%s in %j is %s", (time, zones, localTime) => {
  expect(toLocalTime({ contents: {}, delivery_time_of_day: time }, NOW, zones)).toBe(localTime);
});

test("a time of day that does not exist is refused", () => {
  expect(() => toLocalTime({ contents: {}, delivery_time_of_day: "13:00PM" }, NOW, ["UTC"])).toThrow("time_of_day");
});

test("a tag matches in each of its types and by the time elapsed, and a local time is the audience's next", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const seconds = (ago: number) => (world.now - ago) / 1000;
  const devices = [
    await app.subscribe({ attributes: { level: 12, vip: "true", cart: seconds(2 * DAY) }, timezone: "Asia/Tokyo" }),
    await app.subscribe({ attributes: { level: "12", vip: true, cart: seconds(HOUR) }, timezone: "Asia/Tokyo" }),
    await app.subscribe({ userId: "ana", timezone: "America/New_York" }),
  ];
  async function send(text: string, fields: object) {
    const headers = { Authorization: `Key ${app.keys.notify}` };
    const body = { contents: { en: "Hello" }, headings: { en: text }, ...fields };
    expect((await world.request("POST", "/api/onesignal/notifications?c=push", body, headers)).status).toBe(200);
    await world.drain();
  }
  await send("Both", { filters: [tag("level", "=", "12"), { ...tag("vip", "="), value: true }] });
  await send("Other", { filters: [tag("level", "!=", "12")] });
  await send("Old", { filters: [tag("cart", "time_elapsed_gt", "86400")] });
  await send("New", { filters: [tag("cart", "time_elapsed_lt", "86400")] });
  await send("Morning", {
    include_external_user_ids: ["ana"],
    delayed_option: "timezone",
    delivery_time_of_day: "9:00AM",
  });
  await world.run(2 * HOUR);
  expect(devices.map((device) => device.titles())).toEqual([
    ["Both", "Old"],
    ["Both", "New"],
    ["Other", "Morning"],
  ]);
});

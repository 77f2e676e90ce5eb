import { parse } from "@shirase/contract/parse";
import { expect, test } from "vitest";
import { OneSignalRequest } from "./request.ts";
import { toSend } from "./send.ts";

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
        { field: "device.zip", op: "eq", value: "007" },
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
  [{ delayed_option: "timezone", delivery_time_of_day: "9:00AM" }, { localTime: "2027-03-11T09:00" }],
  [{ delayed_option: "timezone", delivery_time_of_day: "12:30 am" }, { localTime: "2027-03-12T00:30" }],
  [{ delayed_option: "timezone", delivery_time_of_day: "21:45" }, { localTime: "2027-03-11T21:45" }],
  [{ include_aliases: { external_id: ["u1"] }, included_segments: [] }, { to: { userIds: ["u1"] } }],
  [{ excluded_segments: ["Staff"] }, { to: { where: { all: [{ not: { any: [{ segment: "Staff" }] } }] } } }],
])("%j becomes %j", (theirs, ours) => {
  expect(translate(theirs)).toMatchObject(ours);
});

test.each([
  [{ included_segments: [] }, "Name an audience"],
  [{ included_segments: null, include_aliases: { external_id: [] } }, "Name an audience"],
  [{ include_subscription_ids: ["x"] }, "include_subscription_ids"],
  [{ include_aliases: { onesignal_id: ["x"] } }, "include_aliases"],
  [{ filters: [{ field: "amount_spent", relation: ">", value: "0" }] }, "filters.0"],
  [{ filters: [tag("a", "exists"), { operator: "OR" }] }, "each side of OR"],
  [{ isIos: true }, "isIos"],
  [{ target_channel: "email" }, "target_channel"],
  [{ delayed_option: "last-active" }, "delayed_option"],
  [{ delayed_option: "timezone", delivery_time_of_day: "13:00PM" }, "delivery_time_of_day"],
  [{ contents: { de: "Hallo" } }, "under en"],
])("%j is refused", (theirs, cause) => {
  expect(() => translate(theirs)).toThrow(cause);
});

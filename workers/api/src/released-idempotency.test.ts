import { expect, test } from "vitest";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";

const EVERY_FIELD = {
  ...{ localTime: "2027-03-12 9:00", resources: ["r"], eventKey: "e", private: false, inbox: true },
  ...{ bypassQuietHours: true, category: "c", collapseKey: "k", urgency: "low", ttl: 60 },
  expo: { url: "/e", channelId: "c", sound: null },
  locales: { pt_br: { body: "b", title: "t" } },
  actions: [{ icon: "/i", url: "/u", title: "A", action: "a" }],
  ...{ tag: "t", data: { b: null, a: 1 }, image: "/m", badge: "/b", icon: "/i", url: "/u", ...HELLO },
};
const TAGGED = { to: { tags: { none: ["c"], any: ["b"], all: ["a"] } }, onlyLocales: ["ja"], exceptUserIds: ["7"] };
const ENDPOINTS = ["https://fcm.googleapis.com/fcm/send/a"];

// The hash is of the parsed body, so a schema that reorders its fields or gains a default changes it.
test.each([
  ["/notify", { ...HELLO, to: { userIds: ["42"] } }, "lF85I6yRXVhxmfwT_Hl-l3NFxBepKz7Ao1RMvfWNtGU"],
  ["/notify", { ...HELLO, url: null, to: { userIds: [42] } }, "lF85I6yRXVhxmfwT_Hl-l3NFxBepKz7Ao1RMvfWNtGU"],
  ["/notify", { ...TAGGED, ...EVERY_FIELD }, "o9wErf09PtqHGDr6k_cJoVVr37ThREBseESvMOGP6Q4"],
  ["/notify/batch", { payload: EVERY_FIELD, endpoints: ENDPOINTS }, "EKh-IiQtt_59Y-KlM6fnx6zU3h3x1e21mbZVyKAU_NY"],
  [
    "/notify/bulk",
    { messages: [{ to: { userIds: ["42"] }, ...EVERY_FIELD }] },
    "sIWjzMWHzsOP_VcJDv2zCby0yHbtGRQa1MQDIiY1NYs",
  ],
])("a repeat of a request to %s matches the hash that 0.1.0 stored (%#)", async (path, body, releasedHash) => {
  const world = await createWorld();
  const app = await world.tenant();
  const send = () => app.ok("POST", path, body, { headers: { "Idempotency-Key": "a" } });
  const first = await send();
  await world.sql("UPDATE notifications SET requestHash = ?", releasedHash);
  expect(await send()).toEqual(first);
});

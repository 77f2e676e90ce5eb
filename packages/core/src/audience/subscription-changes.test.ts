import { expect, test } from "vitest";
import { applyChange, applyImport } from "./subscription-changes.ts";

const WEB = { channel: "webpush", service: "fcm", endpoint: "https://a.example/", p256dh: "key", auth: "secret" };
const EXPO = { channel: "expo", service: "expo", endpoint: "ExpoPushToken[a]", p256dh: null, auth: null };
const CONTEXT = {
  author: "server",
  appId: "app",
  now: 1,
  currentVapidKeyId: "current",
  defaultFormat: "declarative",
  vapidKeyIds: new Map(),
};

const stored = (fields, address = WEB) => ({ ...applyChange(address, CONTEXT), ...fields });

test.each([
  ["unsubscribed", "device", {}, null],
  ["unsubscribed", "device", { resync: true }, "unsubscribed"],
  ["retired", "device", { resync: true }, null],
  ["replaced", "server", {}, null],
  ["gone", "server", {}, "gone"],
])("a row that is %s, registered by a %s with %j, ends %s", (inactiveReason, author, change, expected) => {
  const context = { ...CONTEXT, author, known: stored({ inactiveReason }) };
  expect(applyChange({ ...WEB, ...change }, context).inactiveReason).toBe(expected);
});

test.each([
  [null, {}, null],
  [null, { status: "inactive" }, "unsubscribed"],
  [null, { inactiveReason: "gone" }, "gone"],
  ["unsubscribed", { status: "active" }, "unsubscribed"],
  ["retired", {}, "retired"],
  ["retired", { status: "inactive" }, "unsubscribed"],
])("a row that is %s, imported with %j, ends %s", (inactiveReason, change, expected) => {
  const context = { ...CONTEXT, author: "import", known: stored({ inactiveReason }) };
  expect(applyImport({ ...WEB, ...change }, context, undefined).inactiveReason).toBe(expected);
});

test.each([
  [null, "ana"],
  ["gone", "ana"],
  ["unsubscribed", null],
])("a new endpoint of a device whose row is %s belongs to %s", (inactiveReason, userId) => {
  const previous = stored({ inactiveReason, userId: "ana", deviceId: "phone" });
  const renewal = { ...WEB, endpoint: "https://b.example/", deviceId: "phone" };
  expect(applyChange(renewal, { ...CONTEXT, author: "device", previous }).userId).toBe(userId);
});

test.each([
  [{ deviceId: null }, {}, "from the file"],
  [{ deviceId: "phone" }, {}, "logged in"],
  [{ deviceId: "phone" }, { deviceId: "phone" }, "from the file"],
])("a row with %j, imported with %j, has the user %s", (row, change, userId) => {
  const context = { ...CONTEXT, author: "import", known: stored({ ...row, userId: "logged in" }) };
  expect(applyImport({ ...WEB, ...change, userId: "from the file" }, context, undefined).userId).toBe(userId);
});

test.each([
  [undefined, "current"],
  ["declarative", "imported"],
  ["onesignal", "imported"],
])("an imported row in the format %s is on the %s key", (format, vapidKeyId) => {
  expect(applyImport({ ...WEB, format }, { ...CONTEXT, author: "import" }, "imported").vapidKeyId).toBe(vapidKeyId);
});

test.each([
  ["auth", stored({}), { ...WEB, auth: "guess" }],
  ["deviceId", stored({ deviceId: "phone" }, EXPO), { ...EXPO, deviceId: "guess" }],
])("a page with the wrong %s cannot change a row", (field, known, change) => {
  expect(() => applyChange(change, { ...CONTEXT, author: "device", known })).toThrow(`${field}: must be the one`);
});

test("a reinstall takes over its dead Expo token, and nothing that the token had", () => {
  const known = stored({ deviceId: "old", userId: "ana", tags: ["vip"], inactiveReason: "gone" }, EXPO);
  expect(applyChange({ ...EXPO, deviceId: "new" }, { ...CONTEXT, author: "device", known })).toMatchObject({
    deviceId: "new",
    userId: null,
    tags: [],
    inactiveReason: null,
  });
});

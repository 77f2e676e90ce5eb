import { expect, test } from "vitest";
import { dump } from "../../../tests/harness/database.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";

const many = (count: number, make = (index: number): unknown => `item-${index}`) =>
  Array.from({ length: count }, (_, index) => make(index));
const nested = (depth: number) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);
const FCM = "https://fcm.googleapis.com/fcm/send/";
const OFF_CURVE = Buffer.from([4, ...many(64, () => 1)]).toString("base64url");

/** Each case is a body, the code that it must get, and the field that the message must name. */
async function expectRefused(method: string, path: string, casesFor) {
  const world = await createWorld();
  const app = await world.tenant();
  const { subscription } = await app.subscribe();
  const before = await dump();
  for (const [body, code, field] of casesFor(subscription)) {
    const { body: answer } = await app.api(method, path, body);
    expect(answer, JSON.stringify(body).slice(0, 200)).toMatchObject({ code, error: expect.stringContaining(field) });
  }
  expect(await dump()).toEqual(before);
  expect(world.queues.sent).toEqual([]);
}

test("a bad send is refused by the name of its field, and nothing is stored or charged", () =>
  expectRefused("POST", "/notify", () => [
    ['{"title": "a",', "INVALID_INPUT", "JSON"],
    ["", "MISSING_FIELDS", "title"],
    ["[]", "INVALID_INPUT", "body"],
    ["null", "INVALID_INPUT", "body"],
    [{ title: "a" }, "MISSING_FIELDS", "body"],
    [`{"title":"a","body":"b","data":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "INVALID_INPUT", "data"],
    ...[
      [{ title: " " }, "MISSING_FIELDS", "title"],
      [{ title: 7 }, "INVALID_INPUT", "title"],
      [{ too: { userIds: ["a"] } }, "INVALID_INPUT", "too"],
      [{ to: { userId: "a" } }, "INVALID_INPUT", "to.userId"],
      [{ to: {} }, "INVALID_INPUT", "to"],
      [{ to: null }, "INVALID_INPUT", "to"],
      [{ to: { userIds: [] } }, "INVALID_INPUT", "to.userIds"],
      [{ to: { userIds: [""] } }, "INVALID_INPUT", "to.userIds.0"],
      [{ to: { userIds: many(10_001) } }, "INVALID_INPUT", "to.userIds"],
      [{ to: { tags: {} } }, "INVALID_INPUT", "to.tags"],
      [{ to: { tags: { all: [] } } }, "INVALID_INPUT", "to.tags.all"],
      [{ to: { topics: [] } }, "INVALID_INPUT", "to.topics"],
      [{ to: { subscriptionIds: ["17"] } }, "INVALID_INPUT", "to.subscriptionIds.0"],
      [{ to: { topics: ["a"] }, endpoint: `${FCM}a` }, "INVALID_INPUT", "endpoint"],
      [{ endpoint: "" }, "INVALID_ENDPOINT", "endpoint"],
      [{ onlyLocales: [] }, "INVALID_INPUT", "onlyLocales"],
      ...["javascript:alert(1)", "http://example.com/", "//evil.example", "/\\evil.example", "orders/7"].map((url) => [
        { url },
        "INVALID_URL",
        "url",
      ]),
      [{ icon: "data:image/png;base64,AAAA" }, "INVALID_URL", "icon"],
      [{ actions: [{ action: "a", title: "A", url: "ftp://a" }] }, "INVALID_URL", "actions.0.url"],
      ...[0, 2_419_201, 1.5, "60"].map((ttl) => [{ ttl }, "INVALID_INPUT", "ttl"]),
      [{ urgency: "urgent" }, "INVALID_INPUT", "urgency"],
      [{ data: nested(33) }, "INVALID_INPUT", "data"],
      [{ private: true }, "INVALID_INPUT", "private"],
      [{ resources: many(6) }, "INVALID_INPUT", "resources"],
      [{ locales: { "not a language": HELLO } }, "INVALID_INPUT", "locales"],
      ...["2027-04-01T09:00:00", "2027-02-30T09:00:00Z", "2027-03-10T10:59:00Z", "2028-04-01T09:00:00Z"].map(
        (sendAt) => [{ sendAt }, "INVALID_INPUT", "sendAt"],
      ),
      ...["2027-04-01T09:00Z", "2027-04-31T09:00", "2027-04-01T25:00", "2027-03-01T09:00"].map((localTime) => [
        { localTime },
        "INVALID_INPUT",
        "localTime",
      ]),
      [{ body: "あ".repeat(1400) }, "PAYLOAD_TOO_LARGE", "body"],
      [{ locales: { ja: { title: "a", body: "あ".repeat(1400) } } }, "PAYLOAD_TOO_LARGE", "locales.ja"],
      [{ body: "a".repeat(1_100_000) }, "PAYLOAD_TOO_LARGE", "1 MB"],
    ].map(([fields, ...expected]) => [{ ...HELLO, ...fields }, ...expected]),
  ]));

test("a bad batch is refused", () =>
  expectRefused("POST", "/notify/batch", ({ endpoint }) => [
    [{ endpoints: many(101, (index) => FCM + index), payload: HELLO }, "TOO_MANY_ENDPOINTS", "endpoints"],
    [{ endpoints: [], payload: HELLO }, "INVALID_INPUT", "endpoints"],
    [{ endpoints: [endpoint] }, "MISSING_FIELDS", "payload"],
    [{ endpoints: [endpoint], payload: { ...HELLO, to: { topics: ["a"] } } }, "INVALID_INPUT", "payload.to"],
  ]));

test("one bad message refuses the whole bulk", () => {
  const good = { ...HELLO, to: { userIds: ["a"] } };
  return expectRefused("POST", "/notify/bulk", () => [
    [{ messages: [] }, "INVALID_INPUT", "messages"],
    [{ messages: many(501, () => good) }, "INVALID_INPUT", "messages"],
    [{ messages: [good, HELLO] }, "MISSING_FIELDS", "messages.1.to"],
    [{ messages: [good, { ...HELLO, to: { userIds: ["a", "b"] } }] }, "INVALID_INPUT", "messages.1.to.userIds"],
    [{ messages: [good, { ...good, body: "a".repeat(4000) }] }, "PAYLOAD_TOO_LARGE", "messages.1.body"],
  ]);
});

test("a bad subscription is refused", () =>
  expectRefused("POST", "/subscriptions", ({ p256dh, auth }) => [
    [{}, "MISSING_FIELDS", "endpoint"],
    [{ endpoint: `${FCM}a`, auth }, "MISSING_FIELDS", "p256dh"],
    [{ expoToken: "ExponentPushToken[" }, "INVALID_ENDPOINT", "expoToken"],
    ...[
      ...[
        "https://permanently-removed.invalid/x",
        "https://fcm.googleapis.com.evil.example/x",
        "https://notfcm.googleapis.com/x",
        "https://evilpush.apple.com/x",
        "https://fcm.googleapis.com@evil.example/x",
        "https://user@fcm.googleapis.com/x",
        "https://evil.example\\@fcm.googleapis.com/x",
        "https://evil.example/?fcm.googleapis.com",
        "https://evil.example/#.notify.windows.com",
        "https://fcm.googleapis.com:8443/x",
        "http://fcm.googleapis.com/x",
        "https://10.0.0.1/x",
        "https://[::1]/x",
        "not a URL",
        (FCM + "a".repeat(2049)).slice(0, 2049),
      ].map((endpoint) => [{ endpoint }, "INVALID_ENDPOINT", "endpoint"]),
      [{ p256dh: OFF_CURVE }, "INVALID_KEYS", "p256dh"],
      [{ p256dh: "AAAA" }, "INVALID_KEYS", "p256dh"],
      [{ auth: "not base64!" }, "INVALID_KEYS", "auth"],
      [{ vapidPublicKey: p256dh }, "INVALID_KEYS", "vapidPublicKey"],
      [{ timezone: "Mars/Olympus" }, "INVALID_INPUT", "timezone"],
      [{ timezone: "+09:00" }, "INVALID_INPUT", "timezone"],
      [{ timezone: "PST" }, "INVALID_INPUT", "timezone"],
      [{ preferences: { pausedUntil: "9999-12-31T23:59:59-08:00" } }, "INVALID_INPUT", "preferences.pausedUntil"],
      [{ topics: many(51) }, "INVALID_INPUT", "topics"],
      [{ userId: "a\u0000b" }, "INVALID_INPUT", "userId"],
      [{ userToken: "forged" }, "INVALID_USER_TOKEN", "token"],
      [{ topic: "a" }, "INVALID_INPUT", "topic"],
    ].map(([fields, ...expected]) => [{ endpoint: `${FCM}new`, p256dh, auth, ...fields }, ...expected]),
  ]));

test("an import past its limits is refused whole", () =>
  expectRefused("POST", "/subscriptions/import", (row) => [
    [{ subscriptions: many(1001, () => row) }, "INVALID_INPUT", "subscriptions"],
    [{ subscriptions: ["a".repeat(4_200_000)] }, "PAYLOAD_TOO_LARGE", "4 MB"],
  ]));

test("a bad reminder is refused", () =>
  expectRefused("PUT", "/users/a/reminders/lunch", () =>
    [
      [{ time: "25:00" }, "INVALID_INPUT", "time"],
      [{ days: [] }, "INVALID_INPUT", "days"],
      [{ days: ["someday"] }, "INVALID_INPUT", "days.0"],
      [{ timezone: "Tokyo" }, "INVALID_INPUT", "timezone"],
      [{ timezone: "JST" }, "INVALID_INPUT", "timezone"],
      [{ payload: { title: "a" } }, "MISSING_FIELDS", "payload.body"],
      [{ payload: { title: "a", body: "あ".repeat(1400) } }, "PAYLOAD_TOO_LARGE", "payload.body"],
    ].map(([fields, ...expected]) => [{ time: "12:00", payload: HELLO, ...fields }, ...expected]),
  ));

test("a preview that would run past the calendar's end is refused", () =>
  expectRefused("POST", "/schedules/preview", () => [
    [{ time: "09:00", timezone: "UTC", from: "9999-12-31T00:00:00Z" }, "INVALID_INPUT", "from"],
  ]));

test("a key with an unknown scope is refused", () =>
  expectRefused("POST", "/keys", () => [[{ name: "a", scope: "admin" }, "INVALID_SCOPE", "scope"]]));

test.each(["limit=0", "limit=1001", "limit=ten", "cursor=made-up", "staus=done"])(
  "the query %s is refused by name",
  async (query) => {
    const app = await (await createWorld()).tenant();
    expect((await app.api("GET", `/notifications?${query}`)).body).toMatchObject({
      code: "INVALID_INPUT",
      issues: [{ path: query.split("=")[0] }],
    });
  },
);

test("a push of exactly 3,993 bytes goes out, with a warning for Firefox on Android, and one byte more does not", async () => {
  const app = await (await createWorld()).tenant();
  await app.ok("PATCH", `/apps/${app.id}`, { trackDisplays: true });
  const device = await app.subscribe();
  await app.send({ body: "a", inbox: true });
  const room = 3993 - device.decrypt(device.requests[0]).length + 1;
  const sized = (bytes: number) =>
    app.api("POST", "/notify", { ...HELLO, body: "a".repeat(room - 3993 + bytes), inbox: true });

  expect((await sized(2640)).body.warnings).toBeUndefined();
  expect((await sized(2641)).body.warnings).toEqual([expect.stringContaining("Firefox on Android")]);
  expect((await sized(3994)).status).toBe(413);
  await app.send({ body: "a".repeat(room), inbox: true });
  expect(device.requests.at(-1).init.body.length).toBe(4096);
});

test("input at each stated limit is taken", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const long = (index: number, length: number) => `${index}`.padEnd(length, "あ");
  const labels = many(50, (index) => long(index, 128));
  const device = await app.subscribe({
    endpoint: FCM.padEnd(2048, "a"),
    userId: long(0, 256),
    tags: labels,
    topics: labels,
  });
  await app.notify({
    to: { tags: { all: labels, any: labels } },
    ttl: 2_419_200,
    data: nested(32),
    resources: many(5, (index) => long(index, 256)),
    inbox: true,
  });
  await app.notify({ to: { userIds: [long(0, 256), ...many(9999)] }, ttl: 1 });
  await app.ok("POST", "/notify/batch", {
    endpoints: [device.endpoint, ...many(99, (index) => FCM + index)],
    payload: HELLO,
  });
  await app.ok("POST", "/notify/bulk", {
    messages: many(500, (index) => ({ ...HELLO, to: { userIds: [long(index, 256)] } })),
  });
  await app.notify({ sendAt: new Date(world.now + 366 * 86_400_000).toISOString() });
  await world.drain();
  expect(device.received()).toHaveLength(4);
});

test.each([
  ["VAPID_SUBJECT", "mailto:a@localhost"],
  ["VAPID_SUBJECT", "mailto:a@x.local"],
  ["VAPID_SUBJECT", "a@example.com"],
  ["RETRY_DELAYS", "1,2"],
  ["SEND_TIMEOUT", "soon"],
  ["EXTRA_PUSH_ORIGINS", "http://push.example.com"],
  ["MASTER_KEY", "short"],
])("the setting %s=%s is refused by name", async (name, value) => {
  const world = await createWorld({ vars: { [name]: value } });
  world.expectsErrors = true;
  expect(await world.request("GET", "/healthz")).toMatchObject({
    status: 500,
    body: { error: expect.stringContaining(name) },
  });
});

import { generateVapidKeys } from "@shirase/webpush";
import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

const signedWith = (device) => /k=(.+)/.exec(device.requests.at(-1).headers.get("Authorization"))[1];

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const own = (await app.ok("GET", "/vapid-public-key")).publicKey;
  const importOne = async (fields) => (await app.subscribeMany(1, () => fields))[0];
  return { world, app, own, importOne, wrong: await generateVapidKeys(), right: await generateVapidKeys() };
}

test.each(["file key", "key file", "key rotation file", "file rotation key"])(
  "a file imported as Declarative is sent under its key in the order: %s",
  async (order) => {
    const { app, own, importOne, right } = await setUp();
    const registered = await app.subscribe({ format: "flat" });
    const named = await importOne({ format: "flat", vapidPublicKey: own });
    const devices = [];
    const steps = {
      file: async () => devices.push(await importOne({ format: "declarative" })),
      key: () => app.ok("PUT", "/vapid-key", right),
      rotation: () => app.ok("POST", "/vapid-key/rotate"),
    };
    for (const step of order.split(" ")) await steps[step]();
    await app.send();
    expect([...devices, registered, named].map(signedWith)).toEqual([right.publicKey, own, own]);
  },
);

test("the right key takes over from a wrong one, but for devices that did subscribe with that one", async () => {
  const { app, importOne, wrong, right } = await setUp();
  await app.ok("PUT", "/vapid-key", wrong);
  const [imported, synced] = [await importOne({ format: "flat" }), await importOne({ format: "flat" })];
  await app.ok("POST", "/subscriptions", { ...synced.subscription, vapidPublicKey: wrong.publicKey });
  const newcomer = await app.subscribe();

  const mend = () => app.ok("PUT", "/vapid-key", { ...right, replaces: wrong.publicKey });
  expect([(await mend()).adopted, (await mend()).adopted]).toEqual([1, 0]);
  await app.send();
  expect([imported, synced, newcomer].map(signedWith)).toEqual([right.publicKey, wrong.publicKey, wrong.publicKey]);
});

test("a device that 0.1.0 imported ahead of its key still gets it", async () => {
  const { world, app, importOne, right } = await setUp();
  await importOne({ format: "onesignal" });
  await app.subscribe();
  await world.sql("UPDATE subscriptions SET vapidKeyAssumed = NULL");
  expect((await app.ok("PUT", "/vapid-key", right)).adopted).toBe(1);
});

test("replacing a key that the app does not have is refused, and stores nothing", async () => {
  const { world, app, wrong, right } = await setUp();
  await (await world.tenant()).ok("PUT", "/vapid-key", wrong);
  const before = await dump();
  const { body } = await app.api("PUT", "/vapid-key", { ...right, replaces: wrong.publicKey });
  expect(body).toMatchObject({ code: "INVALID_KEYS", issues: [{ path: "replaces" }] });
  expect(await dump()).toEqual(before);
});

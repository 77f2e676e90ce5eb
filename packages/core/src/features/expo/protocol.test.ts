import { expect, test } from "vitest";
import { SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

test("Expo is sent what iOS needs to show an image, the app's badge, silence and a translation's link", async () => {
  const world = await createWorld({ vars: { EXPO_URL: "https://expo.example.com" } });
  const app = await world.tenant();
  world.push.reply = { status: 200, body: '{"data": [{"status": "ok"}]}' };
  await app.ok("POST", "/subscriptions", { expoToken: "ExponentPushToken[a]", locale: "ja" });
  await app.send({
    appBadge: 0,
    silent: true,
    locales: { ja: { title: "a", body: "b", url: "/ja", image: "/a.png" } },
  });
  await app.send();

  const [rich, plain] = world.push.requests.map(({ init }) => JSON.parse(init.body)[0]);
  expect(rich).toMatchObject({ mutableContent: true, badge: 0, data: { url: `${SITE}ja` } });
  expect([rich.sound, plain.sound, plain.mutableContent, plain.badge]).toEqual([
    undefined,
    "default",
    undefined,
    undefined,
  ]);
});

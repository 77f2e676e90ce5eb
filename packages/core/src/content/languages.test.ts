import { expect, test } from "vitest";
import { SITE } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

const text = (title: string) => ({ title, body: title });
const setUp = async () => (await createWorld()).tenant();

test("a push is in the device's chosen language, else its user's, else its browser's", async () => {
  const app = await setUp();
  await app.ok("PUT", "/users/ana", { locale: "ja" });
  const devices = [
    await app.subscribe({ userId: "ana", locale: "de-AT", browserLocale: "en" }),
    await app.subscribe({ userId: "ana", locale: null, browserLocale: "en" }),
    await app.subscribe({ browserLocale: "zh-TW" }),
  ];
  const locales = Object.fromEntries(["de-DE", "ja-JP", "en", "zh-Hans", "zh-Hant"].map((tag) => [tag, text(tag)]));
  await app.send({ locales });
  await app.send({ title: "Only", onlyLocales: ["ja", "zh"] });
  await app.send({ title: "Exact", onlyLocales: ["ja-JP", "zh-HK", "en"] });
  expect(devices.map((device) => device.titles())).toEqual([["de-DE"], ["ja-JP", "Only"], ["zh-Hant", "Only"]]);
});

test("an inbox falls back to the browser's language, which an export keeps", async () => {
  const app = await setUp();
  await app.subscribe({ userId: "ana", browserLocale: "nb-NO" });
  await app.send({ inbox: true, locales: { no: { ...text("Hei"), url: "/no" } } });
  expect((await app.me("ana", "GET", "/inbox")).body.data).toMatchObject([{ title: "Hei", url: `${SITE}no` }]);

  const { data } = await app.ok("GET", "/export/subscriptions");
  expect(data).toMatchObject([{ locale: null, browserLocale: "nb-NO" }]);
  expect(await app.ok("POST", "/subscriptions/import", { subscriptions: data })).toMatchObject({ unchanged: 1 });
});

test("a translation has its own link, image and buttons, or else the default ones", async () => {
  const app = await setUp();
  const [ja, ko] = [await app.subscribe({ locale: "ja" }), await app.subscribe({ locale: "ko" })];
  const links = (tag: string) => ({ url: `/${tag}`, image: `/${tag}.png`, actions: [{ action: "go", title: tag }] });
  await app.send({ ...links("en"), locales: { ja: { ...text("ja"), ...links("ja") }, ko: text("ko") } });
  const shown = (tag: string) => ({
    navigate: SITE + tag,
    image: `${SITE}${tag}.png`,
    actions: [{ title: tag, navigate: SITE + tag }],
  });
  expect(ja.received()[0].notification).toMatchObject({ title: "ja", ...shown("ja") });
  expect(ko.received()[0].notification).toMatchObject({ title: "ko", ...shown("en") });
});

test("a private push keeps its reader's link and how it alerts, and is measured with that link", async () => {
  const app = await setUp();
  const device = await app.subscribe({ userId: "ana", locale: "fr" });
  const send = { inbox: true, private: true, appBadge: 2, silent: true, dir: "rtl" };
  await app.send({ ...send, locales: { fr: { ...text("Secret"), url: "/fr", image: "/secret.png" } } });
  expect(device.received()[0].notification).toEqual({
    title: "New notification",
    body: "Open the app to read it.",
    navigate: `${SITE}fr`,
    tag: expect.any(String),
    silent: true,
    app_badge: 2,
  });

  const locales = { fr: { ...text("Secret"), url: `/${"é".repeat(700)}` } };
  const { body } = await app.api("POST", "/notify", { ...text("Secret"), ...send, locales });
  expect(body.code).toBe("PAYLOAD_TOO_LARGE");
});

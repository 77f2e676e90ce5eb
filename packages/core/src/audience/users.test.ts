import { expect, test } from "vitest";
import { setUp } from "../../../../tests/harness/calendar.ts";

test("a user sees what became of their own notifications, without the titles", async () => {
  const { app } = await setUp();
  await app.subscribeMany(2, (index) => ({ userId: ["ana", "ben"][index] }));
  const notificationId = await app.send({ title: "Secret" });
  const { body } = await app.me("ana", "GET", "/deliveries");
  expect(body.data).toMatchObject([{ notificationId, userId: "ana", outcome: "sent" }]);
  expect(JSON.stringify(body)).not.toContain("Secret");
});

test("with create: false, a change does not make an erased user again", async () => {
  const { app } = await setUp();
  await app.ok("PUT", "/users/ana", {});
  expect(await app.ok("PUT", "/users/ana", { create: false, locale: "ja" })).toMatchObject({ locale: "ja" });
  await app.ok("DELETE", "/users/ana");
  expect((await app.api("PUT", "/users/ana", { create: false, locale: "ko" })).status).toBe(404);
  expect((await app.api("GET", "/users/ana")).status).toBe(404);
});

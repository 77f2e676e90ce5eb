import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startTestStack, type TestStack } from "../support/stack.ts";

let stack: TestStack;
beforeAll(async () => {
  stack = await startTestStack();
});
afterAll(() => stack?.stop());

test("through the dashboard's origin, a customer signs up, verifies the address and is warned by cron", async () => {
  let cookie = "";
  const call = (path: string, body?: object) =>
    fetch(new URL(path, stack.url), {
      method: body ? "POST" : "GET",
      headers: { Origin: stack.url, Cookie: cookie, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      redirect: "manual",
    });
  const letter = (subject: string) =>
    vi.waitUntil(() => stack.emails.find((email) => email.subject.includes(subject)), { timeout: 30_000 });

  const signUp = await call("/api/auth/sign-up/email", {
    name: "Ann",
    email: "ann@example.com",
    password: "a password",
  });
  cookie = signUp.headers.getSetCookie()[0].split(";")[0];
  const [link] = /http\S+/.exec((await letter("Confirm your address")).text);
  expect((await call(link)).headers.get("Location")).toBe("/verified");
  expect(await (await call("/api/v1/account")).json()).toMatchObject({ emailVerified: true, operator: false });

  const app = await (await call("/api/v1/apps", { name: "Shop", siteUrl: "https://shop.example.com" })).json();
  await (await stack.db())
    .prepare("INSERT INTO usage (teamId, month, inboxEntries) VALUES (?, strftime('%Y-%m'), 23999)")
    .bind(app.teamId)
    .run();
  await call(`/api/v1/apps/${app.id}/notify`, { title: "Hello", body: "World", inbox: true, to: { userIds: ["one"] } });
  await stack.tick();
  expect((await letter("80% of its monthly inbox entries")).to).toContain("ann@example.com");
});

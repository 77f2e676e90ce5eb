import { LIMITS } from "@shirase/contract/limits";
import { expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

const latin1 = (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0));

test("a body in Latin-1 is refused by name, whatever its size, and a byte order mark is no fault", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  for (const count of [1, 500]) {
    const messages = Array(count).fill({ ...HELLO, body: "é".repeat(1200), to: { userIds: ["ana"] } });
    const { status, body } = await app.api("POST", "/notify/bulk", latin1(JSON.stringify({ messages })));
    expect([status, body.error]).toEqual([400, expect.stringContaining("is not UTF-8")]);
  }
  expect(await world.sql("SELECT id FROM notifications")).toEqual([]);
  await app.ok("POST", "/notify", `\ufeff${JSON.stringify(HELLO)}`);
});

test("a bulk that would be too large once stored is refused", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const message = `{"title":"a","body":"b","inbox":true,"private":true,"to":{"userIds":["ana"]},"data":[${Array(300).fill("1e20")}]}`;
  const { status, body } = await app.api("POST", "/notify/bulk", `{"messages":[${Array(400).fill(message)}]}`);
  expect([status, body.code]).toEqual([413, "PAYLOAD_TOO_LARGE"]);
});

test("a body of countless objects is refused before they are made, and brackets in a text do not count", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const objects = await app.api("POST", "/users/import", `{"users":[[${"{},".repeat(LIMITS.requestObjects)}`);
  expect([objects.status, objects.body.error]).toEqual([413, expect.stringContaining("150,000 objects and lists")]);
  const text = await app.ok("POST", "/users/import", { users: [{ id: "ana" }, { id: '"{[['.repeat(100_000) }] });
  expect(text).toMatchObject({ created: 1, rejected: [{ index: 1 }] });
});

import { expect, test } from "vitest";
import { copyRows } from "../../../../../tests/harness/crowd.ts";
import { createMeter } from "../../../../../tests/harness/meter.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

const ANA = { inbox: true, to: { userIds: ["ana"] } };

test("a page of entries in 50 languages takes only the user's own from the database", async () => {
  const world = await createWorld();
  const measure = createMeter(world);
  const app = await world.tenant();
  const tags = ["pt-BR", ...Array.from({ length: 49 }, (_, index) => `pt-x-v${index}`)];
  const locales = Object.fromEntries(tags.map((title) => [title, { title, body: "a".repeat(2000) }]));
  await app.send({ ...ANA, locales });
  await app.send(ANA);

  for (const [locale, title] of [
    ["pt-BR", "pt-BR"],
    ["ja", "Hello"],
  ]) {
    const { total } = await measure(async () => {
      const { data } = await app.ok("GET", `/users/ana/inbox?locale=${locale}`);
      expect(data.map((entry) => entry.title)).toEqual(["Hello", title]);
    });
    expect(total.bytesRead).toBeLessThan(6000);
  }
});

test("after thousands of revokes an inbox catches up at the cost of its own entries", async () => {
  const world = await createWorld();
  const measure = createMeter(world);
  const app = await world.tenant();
  for (const title of ["kept", "revoked", "restored"]) await app.send({ ...ANA, title, resources: [title] });
  await app.ok("POST", "/resources/restored/revoke");
  await app.me("ana", "GET", "/inbox");
  await copyRows(world, "resourceRules", 5000, { id: "NULL", resource: "'document' || i" });
  await app.ok("POST", "/resources/revoked/revoke", { userIds: ["ana"] });
  await app.ok("POST", "/resources/restored/restore");

  const { total } = await measure(async () => {
    const { body } = await app.me("ana", "GET", "/inbox");
    expect(body).toMatchObject({ unread: 2, data: [{ title: "restored" }, { title: "kept" }] });
  });
  expect(total.rowsRead).toBeLessThan(500);
});

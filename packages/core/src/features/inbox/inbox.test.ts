import { expect, test } from "vitest";
import { createWorld } from "../../../../../tests/harness/world.ts";

/** Ana and Ben each have the entries A, B and C, of which A and C are about a report. */
async function setUp() {
  const app = await (await createWorld()).tenant();
  for (const [title, resource] of Object.entries({ A: "report:1", B: "shop:1", C: "report:1" })) {
    await app.send({ title, inbox: true, to: { userIds: ["ana", "ben"] }, resources: [resource] });
  }
  const entries = async (userId = "ana") => (await app.me(userId, "GET", "/inbox")).body.data;
  const unread = async (userId = "ana") =>
    (await entries(userId)).flatMap(({ title, readAt }) => (readAt ? [] : title));
  const [c, b] = await entries();
  return { app, entries, unread, b: b.id, c: c.id };
}

test.each([
  [{ upTo: "b" }, ["C"]],
  [{ resource: "report:1" }, ["B"]],
  [{ upTo: "b", resource: "report:1" }, ["C", "B"]],
  [{ resource: "unknown" }, ["C", "B", "A"]],
  [{}, []],
])("read-all with %j leaves %j unread, and other users alone", async (filter, left) => {
  const { app, unread, b } = await setUp();
  const { body } = await app.me("ana", "POST", "/inbox/read-all", { ...filter, upTo: filter.upTo && b });
  expect([body, await unread(), await unread("ben")]).toEqual([{ unread: left.length }, left, ["C", "B", "A"]]);
});

test.each([[null], [[]]])("read-all takes %j as no body", async (body) => {
  const { app } = await setUp();
  expect((await app.me("ana", "POST", "/inbox/read-all", body)).body).toEqual({ unread: 0 });
});

test("read-all takes an entry that has left the list as its bound, and refuses what is no entry's id", async () => {
  const { app, unread, b } = await setUp();
  for (const upTo of ["17", null]) {
    const refused = await app.me("ana", "POST", "/inbox/read-all", { upTo });
    expect([refused.status, refused.body.issues[0].path]).toEqual([400, "upTo"]);
  }
  await app.me("ana", "POST", `/inbox/${b}/archive`);
  await app.me("ana", "POST", "/inbox/read-all", { upTo: b });
  expect(await unread()).toEqual(["C"]);
});

test("unarchive puts an entry back in its place, once, unless it is revoked or another user's", async () => {
  const { app, unread, b, c } = await setUp();
  for (const id of [b, c]) await app.me("ana", "POST", `/inbox/${id}/archive`);
  expect((await app.me("ben", "POST", `/inbox/${b}/unarchive`)).status).toBe(404);
  for (const _ of ["first", "again"]) {
    expect(await app.ok("POST", `/users/ana/inbox/${b}/unarchive`)).toEqual({ unread: 2 });
  }
  expect(await unread()).toEqual(["B", "A"]);
  await app.ok("POST", "/resources/report:1/revoke");
  expect((await app.me("ana", "POST", `/inbox/${c}/unarchive`)).status).toBe(404);
});

import { expect, test } from "vitest";
import { furnishedTenant } from "../../../../tests/harness/furnished.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

test("each of an app's tags, topics and categories is listed once, and none of another app's", async () => {
  const world = await createWorld();
  await (await furnishedTenant(world, "theirs")).notify({ category: "theirs" });
  const app = await world.tenant();
  expect(await app.ok("GET", "/labels")).toEqual({ tags: [], topics: [], categories: [] });

  await app.subscribeMany(3, () => ({ userId: "a", tags: ["pro", "plan:京"], topics: ["news", "😀"] }));
  await app.ok("PUT", "/users/a", { tags: ["pro"] });
  await app.ok("PUT", "/users/deviceless", { tags: ["admin"] });
  await app.notify({ category: "offers" });
  await app.notify();
  await app.ok("PUT", "/schedules/a", { time: "09:00", category: "digest", payload: HELLO });
  await app.ok("PUT", "/users/a/reminders/a", { time: "09:00", category: "meals", payload: HELLO });
  expect(await app.ok("GET", "/labels")).toEqual({
    tags: ["admin", "plan:京", "pro"],
    topics: ["news", "😀"],
    categories: ["digest", "meals", "offers"],
  });
});

test("a list stops at 200, and leaves the others whole", async () => {
  const app = await (await createWorld()).tenant();
  const tags = Array.from({ length: 250 }, (_, index) => `t${1000 + index}`);
  await app.subscribeMany(5, (index) => ({ tags: tags.slice(index * 50, index * 50 + 50), topics: ["news"] }));
  expect(await app.ok("GET", "/labels")).toMatchObject({ tags: tags.slice(0, 200), topics: ["news"] });
});

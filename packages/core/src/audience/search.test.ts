import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

test("the devices of the user with exactly that id come first in a search, on pages of any size", async () => {
  const app = await (await createWorld()).tenant();
  const userIds = ["u1", "u10", "u1", "u11", "u2", "u1", "u12"];
  await app.subscribeMany(userIds.length, (index) => ({ userId: userIds[index] }));
  for (const limit of [1, 2, 3, 10]) {
    const found = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await app.ok("GET", `/subscriptions?search=u1&limit=${limit}${cursor && `&cursor=${cursor}`}`);
      found.push(...page.data.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    expect(found).toEqual([6, 3, 1, 7, 4, 2].map((id) => `sub_${id}`));
  }
});

test("a list shows the user's tags, which its filter matches too", async () => {
  const app = await (await createWorld()).tenant();
  await app.ok("PUT", "/users/ana", { tags: ["gold"] });
  await app.subscribe({ userId: "ana", tags: ["phone"] });
  await app.subscribe({ tags: ["gold"] });
  expect((await app.ok("GET", "/subscriptions?tag=gold")).data).toMatchObject([
    { tags: ["gold"], userTags: [] },
    { tags: ["phone"], userTags: ["gold"] },
  ]);
});

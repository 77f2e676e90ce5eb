import { expect, test } from "vitest";
import { createMeter } from "../../../../../tests/harness/meter.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

const userIds = (count: number) => Array.from({ length: count }, (_, index) => `u${index}`);
const digest = { key: "likes", window: 60, leading: true };

/** Each is sent twice, so that the second meets what the first has stored. */
const SENDS = {
  "under a cap": { category: "capped" },
  "under a replace key": { replaceKey: "cart", inbox: true, resources: ["cart"] },
  "held under a replace key": { replaceKey: "later", delay: 60 },
  "into a digest": { digest, inbox: true, resources: ["post"] },
};

test.each(Object.entries(SENDS))("a send %s costs no more for each user when there are more", async (_, fields) => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("PATCH", `/apps/${app.id}`, { caps: [{ max: 9, per: 3600, categories: ["capped"] }] });
  const measure = createMeter(world);
  async function rowsForEach(users: number, known: number) {
    await app.subscribeMany(users - known, (index) => ({ userId: `u${known + index}` }));
    const { total, costliest } = await measure(async () => {
      for (const title of ["1", "2"]) await app.send({ ...fields, title, to: { userIds: userIds(users) } });
      await world.settle();
    });
    return { rows: total.rowsRead / users, costliest };
  }
  const [few, many] = [await rowsForEach(12, 0), await rowsForEach(48, 12)];
  expect(many.rows, many.costliest).toBeLessThan(few.rows * 1.1);
});

import { expect, test } from "vitest";
import { createMeter } from "../../../../../tests/harness/meter.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

test("giving a returned user their rules costs the same however many other rules there are", async () => {
  const world = await createWorld();
  const [app, other] = [await world.tenant(), await world.tenant()];
  const measure = createMeter(world);
  await app.subscribe({ userId: "ana" });
  await app.ok("POST", "/resources/plans/revoke", { userIds: ["ana"] });
  async function comeBack() {
    await app.me("ana", "DELETE");
    const device = await app.subscribe({ userId: "ana" });
    const measured = await measure(() => app.send({ resources: ["plans"], to: { userIds: ["ana"] } }));
    expect(device.titles()).toEqual([]);
    return measured;
  }
  const few = await comeBack();
  for (const { id } of [app, other]) {
    await world.sql(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
      INSERT INTO resourceRules (appId, resource, userId, revoked)
      SELECT ?, iif(i % 2, 'plans', 'r' || i), iif(i % 2, 'u', char(10)) || i, 1 FROM n`,
      id,
    );
  }
  const many = await comeBack();
  expect(many.total.rowsRead, many.costliest).toBeLessThan(few.total.rowsRead + 100);
});

import { expect, test } from "vitest";
import { createWorld, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

test("a resource that is resolved before its scheduled send fires brings neither push nor entry", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "u1" });
  const send = { to: { userIds: ["u1", "deviceless"] }, inbox: true, resources: ["ticket"] };
  const later = await app.notify({ ...send, title: "Later", sendAt: new Date(world.now + HOUR) });
  await app.notify({ ...send, title: "Now" });
  world.advance(MINUTE);
  await app.ok("POST", "/resources/ticket/resolve");
  await world.run(2 * HOUR, { tick: 30 * MINUTE });

  for (const userId of send.to.userIds) {
    expect((await app.ok("GET", `/users/${userId}/inbox`)).data).toMatchObject([{ title: "Now" }]);
  }
  expect(device.titles()).toEqual([]);
  expect(await app.deliveries(later)).toMatchObject([{ outcome: "skipped", code: "resource_resolved" }]);
  expect((await app.stats()).usage).toMatchObject({ sends: { used: 0 }, inboxEntries: { used: 2 } });
});

import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

test("a known device with a new endpoint is announced as a renewal", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const hook = await app.ok("POST", "/webhooks", { url: "https://a.example.com/", events: ["subscription.created"] });
  const first = await app.subscribe({ deviceId: "phone" });
  world.advance(1000);
  const second = await app.subscribe({ deviceId: "phone" });
  expect((await app.ok("GET", `/webhooks/${hook.id}/messages`)).data.map(({ data }) => data)).toMatchObject([
    { subscriptionId: second.id, renewal: true, previousSubscriptionId: first.id },
    { subscriptionId: first.id, renewal: false, previousSubscriptionId: null },
  ]);
});

test.each([201, 410])(
  "an event does not come again after a renewal, the old endpoint having said %i",
  async (status) => {
    const world = await createWorld();
    const app = await world.tenant();
    const first = await app.subscribe({ deviceId: "phone" });
    await app.send({ eventKey: "welcome" });
    first.answer(status);
    await app.send();
    await app.subscribe({ deviceId: "phone" });
    const [renewed, newcomer] = [
      await app.subscribe({ deviceId: "phone" }),
      await app.subscribe({ deviceId: "tablet" }),
    ];
    await app.send({ eventKey: "welcome" });
    expect([renewed.titles(), newcomer.titles()]).toEqual([[], ["Hello"]]);
  },
);

import { expect, test } from "vitest";
import { VARIANTS } from "../../../../../tests/harness/experiments.ts";
import { APPLE } from "../../../../../tests/harness/push-service.ts";
import { SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

const TAGS = "utm_source=shirase&utm_medium=web%20push";

async function setUp(fields = {}) {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe(fields);
  await app.ok("PATCH", `/apps/${app.id}`, { utm: { source: "shirase", medium: "web push" } });
  async function shown(send) {
    await app.send(send);
    return device.received().at(-1).notification;
  }
  return { app, shown };
}

test("links get the tags that they lack, and keep their query, their fragment and their own tags", async () => {
  const { app, shown } = await setUp();
  for (const [send, link] of [
    [{}, `?${TAGS}`],
    [{ url: "/a?q=x+y%20z&flag#top" }, `a?q=x+y%20z&flag&${TAGS}#top`],
    [{ url: "/a?utm_source=mine" }, "a?utm_source=mine&utm_medium=web%20push"],
    [{ url: "/a#/b?c", campaign: "R&D #1" }, `a?${TAGS}&utm_campaign=R%26D%20%231#/b?c`],
    [{ url: "/{{ vars.page }}", vars: { page: "b" } }, `b?${TAGS}`],
  ])
    expect((await shown(send)).navigate).toBe(SITE + link);
  const { actions } = await shown({ actions: [{ action: "buy", title: "Buy", url: "/buy" }] });
  expect(actions[0].navigate).toBe(`${SITE}buy?${TAGS}`);
  const { title, navigate } = await shown({ variants: VARIANTS });
  expect(navigate).toBe(`${SITE}?${TAGS}&utm_content=${title === "A" ? "plain" : "urgent"}`);

  await app.ok("PATCH", `/apps/${app.id}`, { utm: null });
  expect((await shown({ campaign: "spring" })).navigate).toBe(SITE);
});

test("the tags are left off a push that they would make too large, before Safari's receipt is", async () => {
  const { shown } = await setUp({ endpoint: APPLE });
  const campaign = "c".repeat(128);
  expect((await shown({ campaign })).navigate).toMatch(/utm_campaign=c+&shirase_receipt=/);
  expect((await shown({ campaign, body: "x".repeat(3650) })).navigate).toMatch(/^[^?]+\?shirase_receipt=[^&]+$/);
});

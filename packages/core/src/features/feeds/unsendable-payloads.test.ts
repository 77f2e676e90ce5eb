import { expect, test } from "vitest";
import { FEED_URL, serveBlog } from "../../../../../tests/harness/blog.ts";
import { BLOG } from "../../../../../tests/harness/feed-shapes.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

async function setUp() {
  const world = await createWorld();
  serveBlog(world, [{ slug: "a" }]);
  const app = await world.tenant();
  return { app, preview: (payload: object) => app.api("POST", "/feeds/preview", { url: FEED_URL, payload }) };
}

test("text after a post's or an event's address is refused, with the way that works", async () => {
  const { app, preview } = await setUp();
  const payload = { url: "{{ item.link }}?from=push" };
  const steps = [{ send: { title: "A", body: "B", url: "{{ event.data.url }}#buy" } }];
  for (const [route, body, path] of [
    ["/feeds/blog", { url: FEED_URL, payload }, "payload.url"],
    ["/journeys/j", { trigger: { event: "go" }, steps }, "steps.0.send.url"],
  ]) {
    expect((await app.api("PUT", route, body)).body.issues).toEqual([
      { path, message: expect.stringContaining("append") },
    ]);
  }
  expect((await preview({ url: '{{ item.link | append: "?from=push" }}' })).body.push.url).toBe(`${BLOG}/a?from=push`);
});

test("the preview says so when the latest post would reach nobody", async () => {
  const { preview } = await setUp();
  expect((await preview({ title: "{{ post.title }}" })).body.error).toContain("its title comes out empty");
  expect((await preview({ title: "{{ user.name }}" })).status).toBe(200);
});

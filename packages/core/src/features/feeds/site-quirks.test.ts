import { expect, test } from "vitest";
import { FEED_URL, serveBlog } from "../../../../../tests/harness/blog.ts";
import { BLOG, rss } from "../../../../../tests/harness/feed-shapes.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  return { world, app, blog: serveBlog(world) };
}

test("a site's comments are never taken for its posts, even while the posts' feed fails", async () => {
  const { app, blog } = await setUp();
  const link = (path: string, title: string) =>
    `<link rel="alternate" type="application/rss+xml" title="${title}" href="${path}">`;
  const comments = rss([{ slug: "a-comment" }]);
  const ofSite = link("/comments/feed/", "Kommentar-Feed");
  blog.pages = {
    "/": `<html>${ofSite}`,
    "/rye/": `<html>${link("/feed/", "Feed")}${ofSite}${link("/rye/feed/", "Kommentar-Feed zu Rye")}`,
    "/feed/": () => new Response(null, { status: 500 }),
    "/comments/feed/": comments,
    "/rye/feed/": comments,
  };
  expect.soft(await app.ok("PUT", "/feeds/blog", { url: `${BLOG}/rye/` })).toMatchObject({
    feedUrl: null,
    error: `${BLOG}/feed/ answered HTTP 500.`,
  });
  blog.pages["/feed/"] = rss([]);
  expect((await app.ok("POST", "/feeds/preview", { url: `${BLOG}/` })).feedUrl).toBe(`${BLOG}/feed/`);
});

test("a date counts even if its zone has a name that JavaScript does not know", async () => {
  const { app, blog } = await setUp();
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL });
  const dated = (slug: string, date: string) => ({ slug, more: `<pubDate>${date}</pubDate>` });
  blog.list([dated("summer", "Wed, 01 Jul 2026 09:00:00 BST"), dated("today", "Wed, 10 Mar 2027 09:00:00 CET")]);
  await app.ok("POST", "/feeds/blog/poll");
  expect((await app.ok("GET", "/feeds/blog")).posts).toMatchObject([
    { title: "today", outcome: "sent" },
    { title: "summer", outcome: "too_old" },
  ]);
});

test("the author's avatar, which WordPress.com lists first, is not the post's picture", async () => {
  const { app, blog } = await setUp();
  const media = (url: string) =>
    `<media:content xmlns:media="http://search.yahoo.com/mrss/" url="${url}" medium="image"/>`;
  blog.list([{ slug: "a", more: media("https://2.gravatar.com/avatar/0a1b?s=96") + media(`${BLOG}/rye.jpg`) }]);
  expect((await app.ok("POST", "/feeds/preview", { url: FEED_URL })).item.image).toBe(`${BLOG}/rye.jpg`);
});

test("an entry links to its page rather than its PDF, and tags in capitals are tags", async () => {
  const { app, blog } = await setUp();
  blog.pages["/feed.xml"] = `<feed xmlns="http://www.w3.org/2005/Atom"><title>Papers</title><entry><id>1</id>
    <title type="html">&lt;B&gt;Rye&lt;/b&gt;&lt;BR&gt;flour</title>
    <link type="application/pdf" href="/rye.pdf"/><link type="text/html" href="/rye"/></entry></feed>`;
  const { item } = await app.ok("POST", "/feeds/preview", { url: FEED_URL });
  expect(item).toMatchObject({ title: "Rye flour", link: `${BLOG}/rye` });
});

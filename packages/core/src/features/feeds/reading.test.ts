import { Buffer } from "node:buffer";
import { expect, onTestFinished, test, vi } from "vitest";
import { FEED_URL, serveBlog } from "../../../../../tests/harness/blog.ts";
import { BLOG, LATEST_ITEM, rss, SITES } from "../../../../../tests/harness/feed-shapes.ts";
import { SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  const blog = serveBlog(world);
  const preview = (served, url = FEED_URL) => {
    blog.pages["/feed.xml"] = served;
    return app.api("POST", "/feeds/preview", { url });
  };
  return { world, app, blog, preview };
}

const redirect = (to: string) => () => new Response(null, { status: 301, headers: { Location: to } });

test("each kind of site's feed is found from its bare address, and gives the same post", async () => {
  const { app, blog } = await setUp();
  for (const [name, { home, path, feed }] of Object.entries(SITES)) {
    blog.pages = { "/": home, [path]: feed, "/comments/feed/": rss([{ slug: "a-comment" }]) };
    expect.soft((await app.api("POST", "/feeds/preview", { url: " blog.example.com/ " })).body, name).toEqual({
      feedUrl: BLOG + path,
      title: "The Bakery",
      items: 2,
      item: LATEST_ITEM,
      push: { title: LATEST_ITEM.title, body: LATEST_ITEM.summary, url: LATEST_ITEM.link, image: LATEST_ITEM.image },
    });
  }
});

test("a feed reads the same however it was saved", async () => {
  const { preview } = await setUp();
  const { feed } = SITES.Hugo;
  const cp1252 = (text: string) => Buffer.from(text.replace("’", "\x92"), "latin1");
  const labelled = (body: Uint8Array, charset: string) => () =>
    new Response(body, { headers: { "Content-Type": `text/xml; charset=${charset}` } });
  const saved = {
    "a byte-order mark": `\uFEFF${feed}`,
    "UTF-16": Buffer.from(`\uFEFF${feed.replace("utf-8", "utf-16")}`, "utf16le"),
    "windows-1252, declared as ISO-8859-1": cp1252(feed.replace("utf-8", "ISO-8859-1")),
    "a charset in the header alone": labelled(cp1252(feed.replace(/^.*\n/, "")), '"windows-1252"'),
    "a charset that does not exist": labelled(Buffer.from(feed), "nonsense"),
    "Windows line ends": feed.replaceAll("\n", "\r\n"),
    "blank lines from a plugin": `\n\n  ${feed}`,
    "a warning from PHP": `<br />\n<b>Warning</b>: Undefined index in <b>functions.php</b><br />\n${feed}`,
    "a cache's comment": `${feed}<!-- Page cached -->`,
    "a bare ampersand": feed.replace("Rye &amp; spelt", "Rye & spelt"),
    "an entity of HTML's": feed.replace("café", "caf&eacute;"),
    "JSON with a byte-order mark": `\uFEFF${SITES["JSON Feed"].feed}`,
  };
  for (const [how, served] of Object.entries(saved))
    expect.soft((await preview(served)).body.item, how).toEqual(LATEST_ITEM);

  for (const [encoding, hex, title] of [
    ["windows-1251", "d5ebe5e1", "Хлеб"],
    ["Shift_JIS", "83708393", "パン"],
  ]) {
    const [before, after] = rss([{ slug: "a", title: "@" }], `<?xml version="1.0" encoding="${encoding}"?>`).split("@");
    const bytes = Buffer.concat([Buffer.from(before), Buffer.from(hex, "hex"), Buffer.from(after)]);
    expect.soft((await preview(bytes)).body.item.title).toBe(title);
  }
});

test("a post becomes plain text with a usable link", async () => {
  const { preview } = await setUp();
  const image = (url: string) => `<enclosure url="${url}" type="image/png" length="1"/>`;
  const family = "👨‍👩‍👧";
  for (const [post, item] of [
    [{ title: "It&amp;#8217;s Q&amp;amp;A" }, { title: "It’s Q&A" }],
    [{ title: "<![CDATA[A <b>bold</b>\n move &amp; more]]>" }, { title: "A bold move & more" }],
    [{ title: "A &lt;em&gt;fine&lt;/em&gt; day" }, { title: "A fine day" }],
    [{ title: "Vec&lt;T&gt; when 1 &lt; 2" }, { title: "Vec<T> when 1 < 2" }],
    [{ title: "2027" }, { title: "2027" }],
    [
      { title: "", more: "" },
      { title: "The Bakery", summary: "The Bakery" },
    ],
    [{ title: family.repeat(50) }, { title: `${family.repeat(14)}…` }],
    [
      { more: "<description>&lt;style&gt;p{}&lt;/style&gt;&lt;p&gt;One&lt;/p&gt;&lt;p&gt;Two</description>" },
      { summary: "One Two" },
    ],
    [{ link: "../posts/1?a=1&amp;b=2" }, { link: `${BLOG}/posts/1?a=1&b=2` }],
    [{ link: "javascript:alert(1)" }, { link: SITE }],
    [{ link: "http://other.example.com/1" }, { link: SITE }],
    [{ link: "" }, { link: SITE }],
    [{ more: image("data:image/png;base64,AAAA") }, { image: null }],
    [{ more: image(`${BLOG}/${"a".repeat(2020)}`) }, { image: null }],
    [{ more: image("//cdn.example.com/a.png") }, { image: "https://cdn.example.com/a.png" }],
  ]) {
    expect.soft((await preview(rss([{ slug: "a", ...post }]))).body.item, JSON.stringify(post)).toMatchObject(item);
  }
});

test("what is no feed is refused with its cause", async () => {
  const { blog, preview } = await setUp();
  const endless = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) }));
  for (const [served, cause] of [
    [undefined, "answered HTTP 404"],
    [() => new Response("No", { status: 403 }), "A login or a firewall"],
    [() => new Response(null, { status: 304 }), "answered HTTP 304"],
    ["", "gave nothing"],
    ['<!doctype html><p>Write <code> <rss version="2.0"> </code>', "gave a web page"],
    ['{"error": "no"}', "gave something else"],
    ['<rss version="2.0"><channel><item><title><![CDATA[Cut', "cannot be parsed"],
    [rss([{ slug: "a", more: "<a/>".repeat(250_000) }]), "limit of 250,000 tags"],
    [endless, "larger than the limit of 5 MB"],
    [redirect(FEED_URL), "redirects more than 5 times"],
    [() => Promise.reject(new Error("Connection reset")), "blog.example.com could not be reached: Connection reset"],
  ]) {
    expect
      .soft(await preview(served), cause)
      .toMatchObject({ status: 400, body: { error: expect.stringContaining(cause) } });
  }
  blog.pages["/"] = "<html></html>";
  expect((await preview(undefined, BLOG.concat("/"))).body.error).toContain("give the feed's own address");
  expect((await preview(rss([]).padEnd(5_000_000))).body).toMatchObject({ items: 0, item: null, push: null });
});

test("a feed that stops coming is given up at the time limit", async () => {
  const { preview } = await setUp();
  const wait = setTimeout;
  const timers = vi.spyOn(globalThis, "setTimeout").mockImplementation((run, ms) => wait(run, ms === 10_000 ? 20 : ms));
  onTestFinished(() => timers.mockRestore());
  const stalled = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from("<rss>")) }));
  expect((await preview(stalled)).body.error).toContain("within the limit of 10 seconds");
});

test("the address, each redirect and each link pass the guard", async () => {
  const { world, app, blog, preview } = await setUp();
  const linking = (href: string) => `<html><link rel="alternate" type="application/rss+xml" href="${href}">`;
  for (const url of ["https://127.0.0.1/", "https://intranet/", "https://db.internal/", "ftp://files.example.com/"]) {
    expect.soft((await app.api("PUT", "/feeds/blog", { url })).body.code, url).toBe("INVALID_URL");
    for (const served of [redirect(url), linking(url)])
      expect.soft((await preview(served)).body.error, url).toContain("must be https at a public host name");
  }
  expect(world.push.requests).toEqual([]);

  blog.pages["/new/feed"] = rss([{ slug: "a", link: "a" }]);
  expect((await preview(redirect("/new/feed"))).body).toMatchObject({
    feedUrl: FEED_URL,
    item: { link: `${BLOG}/new/a` },
  });
});

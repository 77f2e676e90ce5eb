import { randomUUID } from "node:crypto";
import { Shirase } from "@shirase/sdk";
import { setting } from "../settings.ts";
import { createSite, listen } from "../site.ts";
import { homePage, type Post, postPage } from "./pages.ts";

const site = createSite();
const shirase = new Shirase({ url: setting("SHIRASE_URL"), apiKey: setting("SHIRASE_API_KEY") });

/** Newest first. */
const posts: Post[] = [
  { id: "herons", title: "The herons are back", text: "Two on the weir at dawn.", date: new Date("2026-03-14") },
  { id: "frost", title: "A late frost", text: "The pond wore a lid until noon.", date: new Date("2026-03-02") },
];

site.get("/", (c) => c.html(homePage(posts)));

site.get("/posts/:id", (c) => {
  const post = posts.find(({ id }) => id === c.req.param("id"));
  return post ? c.html(postPage(post)) : c.notFound();
});

// RSS and Atom work too, so most blogs already have this.
site.get("/feed.json", (c) =>
  c.json({
    version: "https://jsonfeed.org/version/1.1",
    title: "Field Notes",
    items: posts.map(({ id, title, text, date }) => ({
      id,
      title,
      url: new URL(`/posts/${id}`, c.req.url),
      content_text: text,
      date_published: date,
    })),
  }),
);

site.post("/posts", async (c) => {
  const { title, text } = await c.req.parseBody<Record<string, string>>();
  if (!title || !text) return c.text("A post needs a title and a text.", 400);
  posts.unshift({ id: randomUUID(), title, text, date: new Date() });
  // Shirase reads the feed every five minutes. This only saves the wait, so the post stands even if it fails.
  await shirase.feeds.poll("posts").catch(console.error);
  return c.redirect("/", 303);
});

const url = await listen(site);

// Both can be set up in the dashboard instead. Saving them again at each start sends nothing.
await shirase.journeys.put("welcome", {
  trigger: { subscribed: true },
  steps: [{ send: { title: "Welcome to Field Notes", body: "You will hear of each new post." } }],
});
// Shirase finds the feed by the home page's <link rel="alternate">.
const feed = await shirase.feeds.put("posts", { url });
if (feed.error) throw new Error(`Shirase cannot read the feed. ${feed.error}`);

console.log(`The blog is at ${url}`);

import { html } from "hono/html";
import { setting } from "../settings.ts";

export interface Post {
  id: string;
  title: string;
  text: string;
  date: Date;
}

type Html = ReturnType<typeof html>;

const snippet = html`<script src="${setting("SHIRASE_URL")}/shirase.js" data-key="${setting("SHIRASE_PUBLIC_KEY")}" defer></script>`;

const layout = (content: Html): Html => html`<!doctype html>
  <html lang="en">
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Field Notes</title>
    <link rel="stylesheet" href="/style.css" />
    <link rel="alternate" type="application/feed+json" href="/feed.json" />
    ${snippet}
    <header>
      <h1><a href="/">Field Notes</a></h1>
      <shirase-subscribe subscribe-label="Tell me of new posts"></shirase-subscribe>
    </header>
    <main>${content}</main>
  </html>`;

const article = ({ id, title, text, date }: Post): Html => html`<article>
  <h2><a href="/posts/${id}">${title}</a></h2>
  <small>${date.toLocaleDateString("en", { dateStyle: "long", timeZone: "UTC" })}</small>
  <p>${text}</p>
</article>`;

export const postPage = (post: Post): Html => layout(article(post));

export const homePage = (posts: Post[]): Html =>
  layout(html`${posts.map(article)}
    <form class="card" method="post" action="/posts">
      <h2>Write a post</h2>
      <small>Subscribe above, and then be the author for a moment.</small>
      <label>Title <input name="title" required maxlength="120" /></label>
      <label>Text <textarea name="text" required maxlength="2000"></textarea></label>
      <button class="primary">Publish</button>
    </form>`);

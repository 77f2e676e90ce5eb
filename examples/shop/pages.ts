import type { Report } from "@shirase/sdk";
import { html } from "hono/html";
import { setting } from "../settings.ts";
import { type Cart, PRODUCTS, totalOf } from "./cart.ts";

type Html = ReturnType<typeof html>;

const snippet = html`<script src="${setting("SHIRASE_URL")}/shirase.js" data-key="${setting("SHIRASE_PUBLIC_KEY")}" defer></script>`;

// Every page says who is there. Without the logout, this browser would go on getting the last user's pushes.
const identify = html`<script type="module">
  shirase.identify(() => fetch("/shirase-token").then((response) => response.text()));
</script>`;
const logout = html`<script type="module">shirase.logout();</script>`;

const layout = (userId: string | undefined, content: Html): Html => html`<!doctype html>
  <html lang="en">
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Leaf and Kettle</title>
    <link rel="stylesheet" href="/style.css" />
    ${snippet} ${userId ? identify : logout}
    <header>
      <h1><a href="/">Leaf and Kettle</a></h1>
      <a href="/results">Results</a>
      ${userId && html`<form method="post" action="/logout"><button>Log out ${userId}</button></form>`}
    </header>
    <main>${content}</main>
  </html>`;

export const loginPage = (): Html =>
  layout(
    undefined,
    html`<form class="card" method="post" action="/login">
      <label>Your name <input name="name" required maxlength="40" /></label>
      <button class="primary">Log in</button>
    </form>`,
  );

const productRow = ({ name, about, price }: Cart["items"][number]): Html => html`<li class="row">
  <span><b>The ${name}</b> <small>${about}</small></span>
  $${price}
  <form method="post" action="/cart"><button name="item" value="${name}">Add to cart</button></form>
</li>`;

const cartForm = (cart: Cart): Html => html`<form class="row" method="post" action="/checkout">
  <span>${cart.items.map(({ name }) => name).join(", ")}</span>
  <button class="primary">Buy for $${totalOf(cart)}</button>
</form>`;

export const shopPage = (userId: string, cart: Cart | undefined, wait: number): Html =>
  layout(
    userId,
    html`<div class="card">
        <p>Turn on notifications, add something to your cart, and leave it for ${wait} seconds.</p>
        <shirase-subscribe></shirase-subscribe>
      </div>
      <ul>${PRODUCTS.map(productRow)}</ul>
      <h2>Your cart</h2>
      ${cart ? cartForm(cart) : html`<small>It is empty.</small>`}`,
  );

export const thanksPage = (userId: string | undefined): Html =>
  layout(userId, html`<h2>Thank you for your order</h2><p>You will get no more reminders of that cart.</p>`);

export const resultsPage = (userId: string | undefined, { sent, clicked, conversions }: Report["total"]): Html =>
  layout(
    userId,
    html`<h2>Cart reminders in the last 30 days</h2>
      <small>For the shop's owner. A click takes some seconds to be counted.</small>
      <ul>
        <li class="row"><span>Sent</span> ${sent}</li>
        <li class="row"><span>Clicked</span> ${clicked}</li>
        <li class="row"><span>Orders after a click</span> ${conversions.count}</li>
        <li class="row"><span>Revenue</span> $${conversions.value.USD ?? 0}</li>
      </ul>`,
  );

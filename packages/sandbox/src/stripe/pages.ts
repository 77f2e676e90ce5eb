import { Hono } from "hono";
import { html } from "hono/html";
import type { StripeAccount, Subscription } from "./account.ts";

type Html = ReturnType<typeof html>;

/** What the real portal offers, and what only a bank would do. */
const ACTIONS: Record<string, (subscription: Subscription) => Partial<Subscription>> = {
  "Fail a payment": () => ({ status: "past_due" }),
  "Pay what is due": () => ({ status: "active" }),
  "Cancel at the end of the period": ({ items }) => ({ cancel_at: items.data[0].current_period_end }),
  "Cancel now": () => ({ status: "canceled" }),
};

function page(title: string, content: Html, back = ""): Html {
  return html`<!doctype html>
<html lang="en">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title}</title>
  <style>
    body { font: 1rem/1.5 system-ui; max-width: 32rem; margin: 4rem auto; padding: 0 1rem; }
    :root { color-scheme: light dark; }
    button { font: inherit; margin: 0.25rem 0.25rem 0.25rem 0; padding: 0.5rem 1rem; }
  </style>
  <main>
    <h1>${title}</h1>
    <p>This page stands in for Stripe. No money moves.</p>
    ${content}
    ${/^https?:/.test(back) ? html`<p><a href="${back}">Back to the dashboard</a></p>` : ""}
  </main>
</html>`;
}

/** Stand-ins for Checkout and the Customer Portal. */
export function createStripePages(account: StripeAccount): Hono {
  const pages = new Hono();
  pages.on(["GET", "POST"], "/checkout/:id", async (c) => {
    const session = account.sessions.find(({ id }) => id === c.req.param("id"));
    if (session?.status !== "open") {
      return c.html(page("Checkout", html`<p>This checkout has ended.</p>`, session?.cancel_url), 410);
    }
    if (c.req.method === "GET") {
      const form = html`<form method="post"><button>Pay</button> for <code>${session.metadata.price}</code></form>`;
      return c.html(page("Checkout", form, session.cancel_url));
    }
    await account.pay(session);
    return c.redirect(session.success_url, 303);
  });
  pages.on(["GET", "POST"], "/portal/:customer", async (c) => {
    const subscription = account.subscriptions.find(({ customer }) => customer === c.req.param("customer"));
    const { action } = await c.req.parseBody();
    const change = ACTIONS[String(action)];
    if (subscription && change && subscription.status !== "canceled")
      await account.update(subscription, change(subscription));
    const buttons = Object.keys(ACTIONS).map((name) => html`<button name="action" value="${name}">${name}</button>`);
    const content = html`<p>Subscription: <strong>${subscription?.status ?? "none"}</strong></p>
      ${subscription && subscription.status !== "canceled" ? html`<form method="post">${buttons}</form>` : ""}`;
    return c.html(page("Billing portal", content, c.req.query("back")));
  });
  return pages;
}

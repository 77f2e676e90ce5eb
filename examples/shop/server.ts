import { randomUUID } from "node:crypto";
import { Shirase } from "@shirase/sdk";
import { addLogin, userOf } from "../login.ts";
import { setting } from "../settings.ts";
import { createSite, listen } from "../site.ts";
import { type Cart, PRODUCTS, totalOf } from "./cart.ts";
import { loginPage, resultsPage, shopPage, thanksPage } from "./pages.ts";

const site = createSite();
const shirase = new Shirase({ url: setting("SHIRASE_URL"), apiKey: setting("SHIRASE_API_KEY") });

/** Seconds. A real shop would wait an hour. */
const wait = Number(process.env.CART_WAIT ?? 15);

await shirase.journeys.put("abandoned-cart", {
  trigger: { event: "cart_updated" },
  // Each change to the cart starts the wait again, and a purchase ends it.
  reentry: "restart",
  exitOn: ["purchase"],
  steps: [
    { wait },
    { send: { title: "Still want the {{ event.data.item }}?", body: "It is in your cart, {{ user.name }}." } },
    { wait: 86_400 },
    { send: { title: "Your cart is waiting", body: "The {{ event.data.item }} is still in stock." } },
  ],
});

/** By user id. */
const carts = new Map<string, Cart>();

addLogin(site);

site.get("/", (c) => {
  const userId = userOf(c);
  return c.html(userId ? shopPage(userId, carts.get(userId), wait) : loginPage());
});

site.post("/cart", async (c) => {
  const userId = userOf(c);
  const { item } = await c.req.parseBody();
  const product = PRODUCTS.find(({ name }) => name === item);
  if (userId && product) {
    const cart = carts.get(userId) ?? { id: randomUUID(), items: [] };
    carts.set(userId, cart);
    cart.items.push(product);
    // Attributes say what someone is, and events what they did. The journey's texts use both.
    await shirase.users.put(userId, { attributes: { name: userId } });
    await shirase.events.track({ name: "cart_updated", userId, data: { item: product.name } });
  }
  return c.redirect("/", 303);
});

site.post("/checkout", async (c) => {
  const userId = userOf(c);
  const cart = userId && carts.get(userId);
  if (!cart) return c.redirect("/", 303);
  // The value makes it a conversion of the push that they last clicked. The id makes a second press count once.
  await shirase.events.track({ name: "purchase", userId, id: cart.id, value: totalOf(cart), currency: "USD" });
  carts.delete(userId);
  return c.redirect("/thanks", 303);
});

site.get("/thanks", (c) => c.html(thanksPage(userOf(c))));

site.get("/results", async (c) => {
  const { total } = await shirase.reports.get({ by: "label", key: "abandoned-cart" });
  return c.html(resultsPage(userOf(c), total));
});

console.log(`The shop is at ${await listen(site)}`);

import { Hono } from "hono";
import { newId, type Session, STRIPE_KEYS, type StripeAccount } from "./account.ts";

const list = (data: object[]): object => ({ object: "list", data, has_more: false });
const refusal = (message: string): object => ({ error: { type: "invalid_request_error", message } });

/** The part of Stripe's API that Shirase calls. Any price id is welcome. */
export function createStripeApi({ sessions, subscriptions }: StripeAccount): Hono {
  const api = new Hono().basePath("/v1");
  const customers = new Map<string | undefined, string>();

  api.use(async (c, next) => {
    if (c.req.header("Authorization") === `Bearer ${STRIPE_KEYS.STRIPE_SECRET_KEY}`) return next();
    return c.json(refusal("Invalid API key"), 401);
  });
  api.post("/customers", (c) => {
    const key = c.req.header("Idempotency-Key");
    if (!(key && customers.has(key))) customers.set(key, newId("cus"));
    return c.json({ id: customers.get(key) });
  });
  api.post("/checkout/sessions", async (c) => {
    const form = new URLSearchParams(await c.req.text());
    const id = newId("cs");
    const session: Session = {
      id,
      url: new URL(`/checkout/${id}`, c.req.url).href,
      customer: form.get("customer") ?? "",
      status: "open",
      metadata: { price: form.get("line_items[0][price]") ?? "" },
      success_url: form.get("success_url") ?? "",
      cancel_url: form.get("cancel_url") ?? "",
    };
    sessions.unshift(session);
    return c.json(session);
  });
  api.get("/checkout/sessions", (c) => {
    const { customer, status } = c.req.query();
    return c.json(list(sessions.filter((session) => session.customer === customer && session.status === status)));
  });
  api.post("/checkout/sessions/:id/expire", (c) => {
    const session = sessions.find(({ id, status }) => id === c.req.param("id") && status === "open");
    return session
      ? c.json(Object.assign(session, { status: "expired" }))
      : c.json(refusal("No such open session"), 400);
  });
  api.post("/billing_portal/sessions", async (c) => {
    const form = new URLSearchParams(await c.req.text());
    const query = new URLSearchParams({ back: form.get("return_url") ?? "" });
    return c.json({ id: newId("bps"), url: new URL(`/portal/${form.get("customer")}?${query}`, c.req.url).href });
  });
  api.get("/subscriptions", (c) =>
    c.json(
      list(
        subscriptions.filter(({ customer, status }) => customer === c.req.query("customer") && status !== "canceled"),
      ),
    ),
  );
  api.delete("/subscriptions/:id", (c) => {
    const subscription = subscriptions.find(({ id }) => id === c.req.param("id"));
    return subscription
      ? c.json(Object.assign(subscription, { status: "canceled" }))
      : c.json(refusal("No such subscription"), 404);
  });
  return api;
}

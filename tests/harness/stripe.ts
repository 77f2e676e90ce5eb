import { createStripeAccount, STRIPE_KEYS } from "../../packages/sandbox/src/stripe/account.ts";
import { createStripeApi } from "../../packages/sandbox/src/stripe/api.ts";
import type { World } from "./world.ts";

/** Sets the world's service up with the local stack's stand-in for Stripe. */
export function addStripe(world: World) {
  const account = createStripeAccount(
    () => world.now,
    (body, headers) => world.request("POST", "/api/stripe/webhook", body, headers),
  );
  const api = createStripeApi(account);
  const stripe = Object.assign(account, { answer: async (request: Request) => api.fetch(request) });
  const others = world.fetch;
  world.fetch = (url, init) =>
    url.startsWith("https://api.stripe.com") ? stripe.answer(new Request(url, init)) : others(url, init);
  world.env = { ...world.env, ...STRIPE_KEYS };
  return stripe;
}

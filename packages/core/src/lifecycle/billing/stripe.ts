import { ShiraseError } from "@shirase/contract/errors";
import type Stripe from "stripe";
import { readAccountSettings } from "../../control/settings.ts";
import type { Control } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";

/** Stripe waits about this long for a webhook's response. */
const TIMEOUT = 10_000;

export interface Payments {
  stripe: Stripe;
  /** Throws unless Stripe signed this body a moment ago. */
  verifyEvent(body: string, signature: string): Promise<Stripe.Event>;
}

function addressOf(url: string): Pick<Stripe.StripeConfig, "host" | "port" | "protocol"> {
  const { hostname, port, protocol } = new URL(url);
  const secure = protocol === "https:";
  return { host: hostname, port: port || (secure ? 443 : 80), protocol: secure ? "https" : "http" };
}

/** Undefined where Stripe is not set up. The library is large, so only a request that needs it runs it. */
export async function openPayments(control: Control, env: object): Promise<Payments | undefined> {
  const settings = readAccountSettings(env).stripe;
  if (!settings) return undefined;
  const { default: Client } = await import("stripe");
  const stripe = new Client(settings.secretKey, {
    ...(settings.url && addressOf(settings.url)),
    httpClient: Client.createFetchHttpClient((url, init) => control.fetch(String(url), init ?? {})),
    timeout: TIMEOUT,
    maxNetworkRetries: 0,
    telemetry: false,
  });
  const subtle = Client.createSubtleCryptoProvider();
  return {
    stripe,
    verifyEvent: (body, signature) =>
      stripe.webhooks.constructEventAsync(body, signature, settings.webhookSecret, undefined, subtle, control.now()),
  };
}

/** Stripe's words are for the operator's log: they can quote the key, or name a price that is set up wrongly. */
export async function askStripe<Result>(control: Control, request: Promise<Result>): Promise<Result> {
  try {
    return await request;
  } catch (error) {
    control.log("warn", "stripe.failed", { error: describeError(error) });
    const message = "The request to Stripe failed. Try again, and tell the operator of this service if it goes on.";
    throw new ShiraseError("PAYMENT_UNAVAILABLE", message);
  }
}

export async function openCheckouts(
  control: Control,
  stripe: Stripe,
  customer: string,
): Promise<Stripe.Checkout.Session[]> {
  return (await askStripe(control, stripe.checkout.sessions.list({ customer, status: "open", limit: 100 }))).data;
}

export async function expireCheckouts(control: Control, stripe: Stripe, sessions: { id: string }[]): Promise<void> {
  for (const { id } of sessions) {
    const expiry = stripe.checkout.sessions.expire(id).catch((error: unknown) => {
      // It was paid or expired meanwhile. Whoever calls this reads the subscriptions next.
      if (!(error instanceof stripe.errors.StripeInvalidRequestError)) throw error;
    });
    await askStripe(control, expiry);
  }
}

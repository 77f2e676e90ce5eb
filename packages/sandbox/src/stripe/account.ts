import { createHmac, randomUUID } from "node:crypto";

export const STRIPE_KEYS = { STRIPE_SECRET_KEY: "sk_test_local", STRIPE_WEBHOOK_SECRET: "whsec_local" };

const MONTH_SECONDS = 30 * 86_400;

export interface Session {
  id: string;
  url: string;
  customer: string;
  status: "open" | "complete" | "expired";
  metadata: { price: string };
  success_url: string;
  cancel_url: string;
}

export interface Subscription {
  id: string;
  customer: string;
  status: string;
  cancel_at: number | null;
  items: { data: [{ price: { id: string }; current_period_end: number }] };
}

/** What Stripe would hold, each list newest first, and the things that happen there. */
export interface StripeAccount {
  sessions: Session[];
  subscriptions: Subscription[];
  /** Sends the service a signed event, and gives the status of its response. */
  announce(type: string, object: object): Promise<number>;
  pay(session: Session): Promise<Subscription>;
  update(subscription: Subscription, change: Partial<Subscription>): Promise<void>;
}

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;

export function createStripeAccount(
  now: () => number,
  deliver: (body: string, headers: Record<string, string>) => Promise<{ status: number }>,
): StripeAccount {
  const seconds = (): number => Math.floor(now() / 1000);
  const account: StripeAccount = {
    sessions: [],
    subscriptions: [],
    async announce(type, object) {
      const [body, time] = [JSON.stringify({ id: newId("evt"), object: "event", type, data: { object } }), seconds()];
      const signature = createHmac("sha256", STRIPE_KEYS.STRIPE_WEBHOOK_SECRET).update(`${time}.${body}`).digest("hex");
      return (await deliver(body, { "Stripe-Signature": `t=${time},v1=${signature}` })).status;
    },
    async pay(session) {
      session.status = "complete";
      const subscription: Subscription = {
        id: newId("sub"),
        customer: session.customer,
        status: "active",
        cancel_at: null,
        items: { data: [{ price: { id: session.metadata.price }, current_period_end: seconds() + MONTH_SECONDS }] },
      };
      account.subscriptions.unshift(subscription);
      await account.announce("customer.subscription.created", subscription);
      return subscription;
    },
    async update(subscription, change) {
      Object.assign(subscription, change);
      await account.announce(
        `customer.subscription.${change.status === "canceled" ? "deleted" : "updated"}`,
        subscription,
      );
    },
  };
  return account;
}

import type Stripe from "stripe";
import type { PlanRow } from "../../control/plans.ts";
import type { StripeCustomer } from "../../control/stripe-customers.ts";

/** `past_due` keeps the plan while Stripe tries the card again, and the dashboard warns of it. */
const GRANTING: string[] = ["active", "trialing", "past_due"];
const ENDED: string[] = ["canceled", "incomplete_expired"];

export const hasEnded = ({ status }: Stripe.Subscription): boolean => ENDED.includes(status);

export interface Entitlement extends Pick<StripeCustomer, "status" | "renewsAt" | "endsAt"> {
  paid: boolean;
  /** Undefined if they pay a price that no plan has any longer, and then keep the plan that they are on. */
  plan: string | undefined;
}

/** What a customer's subscriptions come to: the largest plan that one of them pays for. `plans` are smallest first. */
export function entitlementOf(subscriptions: Stripe.Subscription[], plans: PlanRow[]): Entitlement {
  const rank = ({ items }: Stripe.Subscription): number =>
    plans.findLastIndex(({ stripePriceId }) => items.data.some(({ price }) => price.id === stripePriceId));
  const [granting] = subscriptions.filter(({ status }) => GRANTING.includes(status)).sort((a, b) => rank(b) - rank(a));
  if (!granting) {
    const status = subscriptions.find((each) => !hasEnded(each))?.status ?? null;
    return { paid: false, plan: "free", status, renewsAt: null, endsAt: null };
  }
  const periodEnd = granting.items.data[0]?.current_period_end;
  const end = granting.cancel_at ?? (granting.cancel_at_period_end ? periodEnd : undefined);
  return {
    paid: true,
    plan: plans[rank(granting)]?.label,
    status: granting.status,
    renewsAt: periodEnd && !end ? periodEnd * 1000 : null,
    endsAt: end ? end * 1000 : null,
  };
}

import type { PaymentLink } from "@shirase/contract/billing";
import { ShiraseError } from "@shirase/contract/errors";
import { sql } from "drizzle-orm";
import type Stripe from "stripe";
import { stripeCustomers } from "../../control/schema.ts";
import { findCustomer } from "../../control/stripe-customers.ts";
import { commitOne } from "../../platform/commit.ts";
import type { Control } from "../../platform/core.ts";
import { DAY } from "../../platform/time.ts";
import { reconcile } from "./reconcile.ts";
import { askStripe, expireCheckouts, openCheckouts } from "./stripe.ts";

const planPage = (control: Control, teamId: string): string => `${control.settings.publicUrl}/plan?team=${teamId}`;

/** Stripe is told only the team's id. Its checkout asks the payer for the rest. */
async function customerOf(control: Control, stripe: Stripe, teamId: string): Promise<string> {
  const known = await findCustomer(control, teamId);
  if (known) return known.customerId;
  const created = stripe.customers.create({ metadata: { teamId } }, { idempotencyKey: `customer-${teamId}` });
  const row = { teamId, customerId: (await askStripe(control, created)).id, reconcileAt: control.now() + DAY };
  await commitOne(control, control.db.insert(stripeCustomers).values(row).onConflictDoNothing());
  return customerOf(control, stripe, teamId);
}

/** A team has one open checkout at most, and none while it has a subscription, so it cannot pay twice. */
export async function startCheckout(
  control: Control,
  stripe: Stripe,
  teamId: string,
  price: string,
): Promise<PaymentLink> {
  const customer = await customerOf(control, stripe, teamId);
  const isWanted = (session: Stripe.Checkout.Session): boolean => session.metadata?.price === price;
  const earlier = await openCheckouts(control, stripe, customer);
  const reused = earlier.find(isWanted);
  await expireCheckouts(
    control,
    stripe,
    earlier.filter((session) => session !== reused),
  );
  if ((await reconcile(control, stripe, teamId)).some(({ status }) => status !== "incomplete")) {
    throw new ShiraseError("CONFLICT", "The team has a subscription already. Change it in the billing portal.");
  }
  await commitOne(
    control,
    control.db
      .update(stripeCustomers)
      .set({ checkedOut: true, revision: sql`${stripeCustomers.revision} + 1` })
      .where(sql`${stripeCustomers.teamId} = ${teamId}`),
  );
  if (reused?.url) return { url: reused.url };

  const created = await askStripe(
    control,
    stripe.checkout.sessions.create({
      mode: "subscription",
      customer,
      client_reference_id: teamId,
      line_items: [{ price, quantity: 1 }],
      metadata: { price },
      success_url: `${planPage(control, teamId)}&checkout=done`,
      cancel_url: planPage(control, teamId),
    }),
  );
  // Two requests at once have each made one. Stripe lists the newest first, so both agree on which stays.
  const [newest = created, ...older] = await openCheckouts(control, stripe, customer);
  await expireCheckouts(control, stripe, older);
  if (newest.url && (newest.id === created.id || isWanted(newest))) return { url: newest.url };
  throw new ShiraseError("CONFLICT", "A checkout for another plan was started at the same moment. Try again.");
}

export async function openPortal(control: Control, stripe: Stripe | undefined, teamId: string): Promise<PaymentLink> {
  const customer = await findCustomer(control, teamId);
  if (!(stripe && customer))
    throw new ShiraseError("CONFLICT", "The team has never paid through Stripe, so it has no billing portal.");
  const session = stripe.billingPortal.sessions.create({
    customer: customer.customerId,
    return_url: planPage(control, teamId),
  });
  return { url: (await askStripe(control, session)).url };
}

import { ShiraseError } from "@shirase/contract/errors";
import { and, eq, exists, inArray, isNull, lte, sql } from "drizzle-orm";
import type Stripe from "stripe";
import { syncTeam } from "../../apps/team-state.ts";
import { auditTeam } from "../../control/audit.ts";
import { ensurePlanExists, readPlans } from "../../control/plans.ts";
import { stripeCustomers, teams } from "../../control/schema.ts";
import { findCustomer, type StripeCustomer } from "../../control/stripe-customers.ts";
import type { TeamRow } from "../../control/teams.ts";
import { commitOne, ensure, transact, untilCommitted } from "../../platform/commit.ts";
import type { Control } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { DAY, MINUTE } from "../../platform/time.ts";
import { entitlementOf, hasEnded } from "./entitlement.ts";
import { askStripe, expireCheckouts, openCheckouts, openPayments, type Payments } from "./stripe.ts";

/** Five a minute reconcile 7,200 customers a day. More, and an outage of Stripe's would hold cron for longer. */
const CUSTOMERS_PER_RUN = 5;
const RETRY_AFTER = 10 * MINUTE;

async function subscriptionsOf(control: Control, stripe: Stripe, customer: string): Promise<Stripe.Subscription[]> {
  const { data } = await askStripe(control, stripe.subscriptions.list({ customer, limit: 100 }));
  return data.filter((subscription) => !hasEnded(subscription));
}

async function closeCustomer(control: Control, stripe: Stripe, { teamId, customerId }: StripeCustomer): Promise<void> {
  await expireCheckouts(control, stripe, await openCheckouts(control, stripe, customerId));
  for (const { id } of await subscriptionsOf(control, stripe, customerId)) {
    await askStripe(control, stripe.subscriptions.cancel(id));
  }
  await commitOne(control, control.db.delete(stripeCustomers).where(eq(stripeCustomers.teamId, teamId)));
}

/** Null if the customer's row changed while Stripe was being asked, since this answer may then be the older one. */
async function follow(
  control: Control,
  stripe: Stripe,
  customer: StripeCustomer,
  team: TeamRow,
): Promise<Stripe.Subscription[] | null> {
  const { db } = control;
  const subscriptions = await subscriptionsOf(control, stripe, customer.customerId);
  const { paid, plan = team.plan, ...billing } = entitlementOf(subscriptions, await readPlans(control));
  const followsStripe = !team.planSetByOperator || (paid && customer.checkedOut);
  const changes = followsStripe && (plan !== team.plan || team.planSetByOperator);
  const unchanged = and(eq(stripeCustomers.teamId, team.id), eq(stripeCustomers.revision, customer.revision));
  const change = db
    .update(teams)
    .set({ plan, planSetByOperator: false, version: sql`${teams.version} + 1` })
    .where(eq(teams.id, team.id))
    .returning();
  // An owner's visit to the checkout also comes here, and the change is still Stripe's.
  const entry = auditTeam({ ...control, actor: { type: "system" } }, team.id, "team.plan_changed", { detail: plan });
  const { ok, rows } = await transact(control, [
    ensure("customerUnchanged", exists(db.select().from(stripeCustomers).where(unchanged))),
    db
      .update(stripeCustomers)
      .set({ ...billing, revision: customer.revision + 1, reconcileAt: control.now() + DAY })
      .where(unchanged),
    ...(changes ? [...ensurePlanExists(plan), change] : []),
    ...(changes && plan !== team.plan ? entry : []),
  ]);
  if (!ok) return null;
  for (const changed of changes ? rows(change) : []) await syncTeam(control, changed);
  return subscriptions;
}

/** Sets the team's plan by what Stripe says now, or cancels a deleted team's subscriptions. Gives those that go on. */
export function reconcile(control: Control, stripe: Stripe, teamId: string): Promise<Stripe.Subscription[]> {
  return untilCommitted(async () => {
    const customer = await findCustomer(control, teamId);
    if (!customer) return [];
    const live = and(eq(teams.id, teamId), isNull(teams.deletedAt));
    const team = await control.db.select().from(teams).where(live).get();
    if (team) return follow(control, stripe, customer, team);
    await closeCustomer(control, stripe, customer);
    return [];
  });
}

/** An event is only a signal, since events come twice, late and out of order. */
export async function receiveEvent(
  control: Control,
  payments: Payments,
  body: string,
  signature: string,
): Promise<void> {
  const event = await payments.verifyEvent(body, signature).catch(() => {
    throw new ShiraseError("INVALID_INPUT", "The Stripe-Signature does not fit this body and STRIPE_WEBHOOK_SECRET.");
  });
  const { object } = event.data;
  if (!("customer" in object) || typeof object.customer !== "string") return;
  const known = await control.db.select().from(stripeCustomers).where(eq(stripeCustomers.customerId, object.customer));
  for (const { teamId } of known) await reconcile(control, payments.stripe, teamId);
}

/** A cron duty, for lost events and deleted teams. Moving `reconcileAt` on is the lease. */
export async function reconcileCustomers(control: Control, env: object): Promise<void> {
  const payments = await openPayments(control, env);
  if (!payments) return;
  const { teamId, reconcileAt } = stripeCustomers;
  const due = control.db
    .select({ teamId })
    .from(stripeCustomers)
    .where(lte(reconcileAt, control.now()))
    .orderBy(reconcileAt)
    .limit(CUSTOMERS_PER_RUN);
  const claimed = await commitOne(
    control,
    control.db
      .update(stripeCustomers)
      .set({ reconcileAt: control.now() + RETRY_AFTER })
      .where(inArray(teamId, due))
      .returning({ teamId }),
  );
  for (const customer of claimed) {
    await reconcile(control, payments.stripe, customer.teamId).catch((error: unknown) =>
      control.log("warn", "billing.reconcile_failed", { ...customer, error: describeError(error) }),
    );
  }
}

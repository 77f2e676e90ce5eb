import { CheckoutInput, PaymentLink } from "@shirase/contract/billing";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { findPlan } from "@shirase/core/control/plans";
import { checkoutUrlFor, readAccountSettings } from "@shirase/core/control/settings";
import { requireActiveTeam } from "@shirase/core/control/teams";
import { openPortal, startCheckout } from "@shirase/core/lifecycle/billing/checkout";
import { receiveEvent } from "@shirase/core/lifecycle/billing/reconcile";
import { openPayments } from "@shirase/core/lifecycle/billing/stripe";
import type { ApiContext } from "../http/context.ts";
import { rateLimit } from "../http/rate-limit.ts";
import { type Route, route } from "../http/route.ts";
import { teamAccess } from "./member-access.ts";

export async function handleStripeEvent(c: ApiContext): Promise<Response> {
  const payments = await openPayments(c.var.control, c.env);
  if (!payments) throw new ShiraseError("NOT_FOUND", "Stripe is not set up on this service.");
  c.var.control.actor = { type: "system" };
  await receiveEvent(c.var.control, payments, await c.req.text(), c.req.header("Stripe-Signature") ?? "");
  return c.json({ received: true });
}

/** All teams share the operator's rate limit at Stripe. */
const limitCalls = (c: ApiContext, teamId: string): Promise<void> => rateLimit(c, "LOGIN_LIMITER", `stripe ${teamId}`);

export const billingRoutes: Route[] = [
  route(
    teamAccess("owner"),
    {
      id: "startCheckout",
      method: "POST",
      path: "/teams/:teamId/checkout",
      summary: "Get the link at which to pay for a plan",
      body: CheckoutInput,
      response: PaymentLink,
    },
    async ({ c, control, member, team, body }) => {
      requireActiveTeam(team);
      const plan = await findPlan(control, body.plan);
      if (!plan?.public) throw fieldError("INVALID_INPUT", "plan", "is not the label of a public plan");
      const payments = await openPayments(control, c.env);
      if (payments && plan.stripePriceId) {
        await limitCalls(c, team.id);
        return startCheckout(control, payments.stripe, team.id, plan.stripePriceId);
      }
      const url = checkoutUrlFor(readAccountSettings(c.env), team.id, member.email);
      if (url) return { url };
      throw fieldError("INVALID_INPUT", "plan", "cannot be bought here. Ask the operator of this service");
    },
  ),
  route(
    teamAccess("owner"),
    {
      id: "openPortal",
      method: "POST",
      path: "/teams/:teamId/portal",
      summary: "Get the link at which to change or cancel the subscription",
      response: PaymentLink,
    },
    async ({ c, control, team }) => {
      await limitCalls(c, team.id);
      return openPortal(control, (await openPayments(control, c.env))?.stripe, team.id);
    },
  ),
];

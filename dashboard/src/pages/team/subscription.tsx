import type { Team } from "@shirase/contract/accounts";
import type { Billing } from "@shirase/contract/billing";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { Form } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { formatInstant } from "../../format.ts";

/** A first payment that is under way does not yet stand in the way of another checkout. */
export function isSubscribed({ billing }: Team): boolean {
  return Boolean(billing?.status && billing.status !== "incomplete");
}

function describe({ status, renewsAt, endsAt }: Billing): string {
  if (status === null) return "There is no subscription. Past invoices are in the billing portal.";
  if (status === "past_due") return "The last payment failed. The plan stays while Stripe tries again.";
  if (status === "incomplete") return "The first payment has not gone through yet.";
  if (endsAt) return `Canceled. What was paid for lasts until ${formatInstant(endsAt)}.`;
  if (renewsAt) return `${status === "trialing" ? "The trial ends" : "It renews"} on ${formatInstant(renewsAt)}.`;
  return `The subscription is ${status}, and pays for no plan.`;
}

export function Subscription({ id, role, billing, planSetByOperator }: Team): ReactNode {
  if (!billing) return null;
  const open = async (): Promise<void> =>
    location.assign((await rootApi.post("/teams/:teamId/portal", { params: { teamId: id } })).url);
  return (
    <Card title="Subscription">
      <p>{describe(billing)}</p>
      {planSetByOperator && billing.status && <p>The operator has set the team's plan, whatever it pays for.</p>}
      {role === "owner" && <Form submit="Manage billing" variant="plain" onSubmit={open} />}
    </Card>
  );
}

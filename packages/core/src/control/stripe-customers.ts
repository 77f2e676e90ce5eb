import type { Billing } from "@shirase/contract/billing";
import { eq } from "drizzle-orm";
import type { Control } from "../platform/core.ts";
import { iso } from "../platform/time.ts";
import { stripeCustomers } from "./schema.ts";

export type StripeCustomer = typeof stripeCustomers.$inferSelect;

export function findCustomer(control: Control, teamId: string): Promise<StripeCustomer | undefined> {
  return control.db.select().from(stripeCustomers).where(eq(stripeCustomers.teamId, teamId)).get();
}

export async function readBilling(control: Control, teamId: string): Promise<Billing | null> {
  const customer = await findCustomer(control, teamId);
  return customer ? { status: customer.status, renewsAt: iso(customer.renewsAt), endsAt: iso(customer.endsAt) } : null;
}

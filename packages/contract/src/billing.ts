import { z } from "zod";
import { identifier, Name, Timestamp } from "./fields.ts";

export const MAX_PLANS = 50;

export const PlanLabel = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, "must be up to 40 lower-case letters, digits, - and _");

const Limit = z.int().min(0).nullable();

const limits = {
  apps: Limit,
  subscribers: Limit,
  monthlySends: Limit,
  storageBytes: Limit.meta({ description: "For what no send pays for, such as users and reminders." }),
};

export const Limits = z.object(limits).meta({ description: "`null` is no limit." });

export const LimitOverrides = z.strictObject(limits).partial();
export type LimitOverrides = z.output<typeof LimitOverrides>;

export const Price = z.strictObject({
  amount: z
    .int("must be a whole number of the currency's smallest unit, such as cents")
    .min(0)
    .meta({ description: "In the currency's smallest unit, as in Stripe: 1900 is $19." }),
  currency: z.string().regex(/^[A-Za-z]{3}$/, "must be a currency's three letters, such as USD"),
  interval: z.enum(["month", "year"]),
});
export type Price = z.output<typeof Price>;

export const PlanInput = z.strictObject({
  name: Name,
  limits: z.strictObject(limits).partial({ storageBytes: true }),
  public: z.boolean().default(true),
  price: Price.optional(),
  stripePriceId: identifier(255).optional(),
});
export type PlanInput = z.output<typeof PlanInput>;

export const Plan = z.object({
  label: z.string(),
  name: z.string(),
  limits: Limits,
  price: z.object(Price.shape).nullable(),
  purchasable: z.boolean().meta({ description: "Whether an owner can pay for it through Stripe." }),
});
export type Plan = z.output<typeof Plan>;

export const OperatorPlan = Plan.extend({ public: z.boolean(), stripePriceId: z.string().nullable() });
export type OperatorPlan = z.output<typeof OperatorPlan>;

export const Billing = z.object({
  status: z.string().nullable().meta({ description: "Stripe's status of the subscription. Null where there is none." }),
  renewsAt: Timestamp.nullable(),
  endsAt: Timestamp.nullable().meta({ description: "Set once it is canceled, and runs to the end of what was paid." }),
});
export type Billing = z.output<typeof Billing>;

export const CheckoutInput = z.strictObject({ plan: PlanLabel });
export const PaymentLink = z.object({ url: z.string() });
export type PaymentLink = z.output<typeof PaymentLink>;

import type { OperatorPlan } from "@shirase/contract/billing";
import { bodyOf, call } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

const PRICES = { pro: 1900, unlimited: 9900 };

/** Puts prices on the larger plans, unless the operator has, so that paying can be tried against the stand-in. */
export async function pricePlans({ url, cookie }: Stack): Promise<void> {
  const headers = { Cookie: cookie, Origin: url };
  for (const [label, amount] of Object.entries(PRICES)) {
    const address = `${url}/api/v1/operator/plans/${label}`;
    const { name, limits, price } = bodyOf(await call<OperatorPlan>("GET", address, headers));
    if (price) continue;
    const priced = { price: { amount, currency: "USD", interval: "month" }, stripePriceId: `price_sample_${label}` };
    bodyOf(await call("PUT", address, headers, { name, limits, ...priced }));
  }
}

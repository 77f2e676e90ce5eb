import type { Price } from "./billing.ts";
import { formatBytes } from "./bytes.ts";
import type { PlanLimits } from "./plans.ts";

/** From https://docs.stripe.com/currencies. `Intl` differs: it gives HUF, IDR, ISK and UGX none, where Stripe has two. */
const NO_DECIMALS = /^(BIF|CLP|DJF|GNF|JPY|KMF|KRW|MGA|PYG|RWF|VND|VUV|XAF|XOF|XPF)$/i;
const THREE_DECIMALS = /^(BHD|JOD|KWD|OMR|TND)$/i;

/** How many digits of an amount stand after the point, as Stripe counts: 2 for USD, 0 for JPY. */
export function currencyDigits(currency: string): number {
  if (NO_DECIMALS.test(currency)) return 0;
  return THREE_DECIMALS.test(currency) ? 3 : 2;
}

export function describePrice({ amount, currency, interval }: Price): string {
  const digits = currencyDigits(currency);
  const shown = (amount / 10 ** digits).toLocaleString("en", {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    trailingZeroDisplay: "stripIfInteger",
  });
  return `${shown} a ${interval}`;
}

function allowance(limit: number | null, noun: string, nouns = `${noun}s`): string {
  return limit === null ? `Unlimited ${nouns}` : `${limit.toLocaleString("en")} ${limit === 1 ? noun : nouns}`;
}

export function describeLimits({ apps, subscribers, monthlySends, storageBytes }: PlanLimits): string[] {
  return [
    allowance(apps, "app"),
    allowance(subscribers, "subscriber"),
    `${allowance(monthlySends, "send")} a month`,
    `${allowance(monthlySends, "inbox entry", "inbox entries")} a month`,
    `${allowance(monthlySends, "event")} a month`,
    `${storageBytes === null ? "Unlimited" : `${formatBytes(storageBytes)} of`} storage`,
  ];
}

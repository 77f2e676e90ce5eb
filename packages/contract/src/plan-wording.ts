import type { Price } from "./billing.ts";
import { formatBytes } from "./bytes.ts";
import type { PlanLimits } from "./plans.ts";

/** How many digits of an amount stand after the point: 2 for USD, 0 for JPY. */
export function currencyDigits(currency: string): number {
  return new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ?? 0;
}

export function describePrice({ amount, currency, interval }: Price): string {
  const options = { style: "currency", currency, trailingZeroDisplay: "stripIfInteger" } as const;
  return `${(amount / 10 ** currencyDigits(currency)).toLocaleString("en", options)} a ${interval}`;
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

import type { Conversions } from "./reports.ts";

/** What stands for the rows that were too many to name. */
export const OTHER_KEYS = "(others)";

/** Each currency on its own, as in "12.50 EUR, 3.00 USD". */
export function formatValue(value: Conversions["value"]): string {
  const amounts = Object.entries(value).map(([currency, amount]) => {
    const { maximumFractionDigits: digits } = new Intl.NumberFormat("en", {
      style: "currency",
      currency,
    }).resolvedOptions();
    return `${amount.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })} ${currency}`;
  });
  return amounts.join(", ");
}

export function formatRate(part: number, whole: number): string {
  return whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : "–";
}

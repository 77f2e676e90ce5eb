import { expect, test } from "vitest";
import { describePrice } from "./plan-wording.ts";

test.each([
  [950, "USD", "$9.50"],
  [1900, "usd", "$19"],
  [500, "JPY", "¥500"],
  [9900, "krw", "₩9,900"],
  [500_000, "HUF", "HUF 5,000"],
  [1045, "HUF", "HUF 10.45"],
  [15_000_000, "IDR", "IDR 150,000"],
  [4_000_000, "COP", "COP 40,000"],
  [500, "ISK", "ISK 5"],
  [500, "UGX", "UGX 5"],
  [5120, "KWD", "KWD 5.120"],
])("Stripe's amount %d in %s is %s", (amount, currency, shown) => {
  expect(describePrice({ amount, currency, interval: "month" }).replace(/\s/g, " ")).toBe(`${shown} a month`);
});

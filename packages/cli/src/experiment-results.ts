import type { Lift, NotificationDetail, VariantResult } from "@shirase/sdk";
import { counted, time } from "./output.ts";

const percent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;

function describeVariant({ counts, conversions, rate, interval }: VariantResult, goal: string | undefined): string {
  const tally = `${counts.sent} sent, ${counts.clicked} clicked, ${counted(conversions.count, "conversion")}`;
  if (rate === null || !interval) return tally;
  return `${tally}; ${goal ?? "click"} rate ${percent(rate)} (${percent(interval.low)} to ${percent(interval.high)})`;
}

function describeWinner({ winner, decideAt, payload }: NotificationDetail): string | null {
  if (!winner) return decideAt ? `to be decided at ${time(decideAt)}` : null;
  if (winner.significant) return winner.name;
  return `none beyond chance${payload?.test ? `; the rest were given ${winner.name}` : ""}`;
}

function describeLift({ sent, holdout, significant }: Lift): string {
  const [a, b] = [sent, holdout].map(({ converted, people, rate }) => `${converted} of ${people} (${percent(rate)})`);
  return `${a} converted, against ${b} held out: ${significant ? "beyond" : "within"} chance`;
}

/** Labels and values. A value is null where there is nothing to say. */
export function experimentRows(notification: NotificationDetail): (string | null)[][] {
  const { campaign, variants = [], lift, payload } = notification;
  return [
    ["Campaign", campaign ?? null],
    ...variants.map((variant) => [`Variant ${variant.name}`, describeVariant(variant, payload?.goal)]),
    ["Winner", describeWinner(notification)],
    ["Lift", lift ? describeLift(lift) : null],
  ];
}

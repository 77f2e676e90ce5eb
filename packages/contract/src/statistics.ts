import { errorFunction, probit } from "simple-statistics";
import type { Interval } from "./experiment-results.ts";

export interface Proportion {
  successes: number;
  trials: number;
}

const ALPHA = 0.05;
const POWER = 0.8;
const Z = probit(1 - ALPHA / 2);
/** Below this expected count, Pearson's test finds differences that are not there. */
const SMALL_CELL = 5;

export function rateOf({ successes, trials }: Proportion): number {
  return trials === 0 ? 0 : successes / trials;
}

/** Pearson's χ² of two proportions, with Yates's correction where the counts are small. */
export function chiSquared(a: Proportion, b: Proportion): number {
  const [total, successes] = [a.trials + b.trials, a.successes + b.successes];
  const margins = a.trials * b.trials * successes * (total - successes);
  if (margins === 0) return 0;
  const leastExpected = (Math.min(a.trials, b.trials) * Math.min(successes, total - successes)) / total;
  const correction = leastExpected < SMALL_CELL ? total / 2 : 0;
  const gap = Math.max(0, Math.abs(a.successes * b.trials - b.successes * a.trials) - correction);
  return (total * gap ** 2) / margins;
}

/** Two-sided. Each further comparison is another chance of a fluke, so the bar rises with them (Bonferroni). */
export function differs(a: Proportion, b: Proportion, comparisons = 1): boolean {
  return 1 - errorFunction(Math.sqrt(chiSquared(a, b) / 2)) < ALPHA / comparisons;
}

/** The leader if it has beaten every other beyond chance, and otherwise the first. */
export function pickWinner(variants: Proportion[]): { index: number; significant: boolean } {
  const leader = variants.reduce((best, next) => (rateOf(next) > rateOf(best) ? next : best));
  const significant = variants.every((each) => each === leader || differs(leader, each, variants.length - 1));
  return { index: significant ? variants.indexOf(leader) : 0, significant };
}

/** Wilson's, which stays within 0 and 1 and is not empty where nobody has clicked. */
export function intervalOf({ successes, trials }: Proportion): Interval {
  const middle = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const reach = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return { low: Math.max(0, middle - reach), high: Math.min(1, middle + reach) };
}

/** Newcombe's, for the first rate less the second. */
export function intervalOfDifference(a: Proportion, b: Proportion): Interval {
  const [rateA, rateB, ofA, ofB] = [rateOf(a), rateOf(b), intervalOf(a), intervalOf(b)];
  return {
    low: rateA - rateB - Math.hypot(rateA - ofA.low, ofB.high - rateB),
    high: rateA - rateB + Math.hypot(ofA.high - rateA, rateB - ofB.low),
  };
}

/** How many each variant needs for `pickWinner` to tell these two rates apart four times in five. */
export function neededInEach(lower: number, higher: number, variants = 2): number {
  const mean = (lower + higher) / 2;
  const ifAlike = probit(1 - ALPHA / 2 / (variants - 1)) * Math.sqrt(2 * mean * (1 - mean));
  const ifApart = probit(POWER) * Math.sqrt(lower * (1 - lower) + higher * (1 - higher));
  return Math.ceil(((ifAlike + ifApart) / (higher - lower)) ** 2);
}

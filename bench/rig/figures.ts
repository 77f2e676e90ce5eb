import { say } from "./progress.ts";

export interface Figure {
  measure: string;
  value: string;
  target?: { text: string; met: boolean };
}

/** Three digits, or the whole number if it has more. */
export function figure(value: number): string {
  return value.toLocaleString(
    "en",
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

/** A figure with no target. `unit` follows the number as it is given, so it brings its own space. */
export function noted(measure: string, value: number, unit = ""): Figure {
  return { measure, value: figure(value) + unit };
}

export function atLeast(limit: number, measure: string, value: number, unit = ""): Figure {
  return { ...noted(measure, value, unit), target: { text: `at least ${figure(limit)}${unit}`, met: value >= limit } };
}

export function atMost(limit: number, measure: string, value: number, unit = ""): Figure {
  return { ...noted(measure, value, unit), target: { text: `at most ${figure(limit)}${unit}`, met: value <= limit } };
}

export function under(limit: number, measure: string, value: number, unit = ""): Figure {
  return { ...noted(measure, value, unit), target: { text: `under ${figure(limit)}${unit}`, met: value < limit } };
}

export function printFigures(figures: Figure[]): void {
  for (const { measure, value, target } of figures) {
    const verdict = target ? (target.met ? "met" : "MISSED") : "";
    say(`  ${verdict.padEnd(8)}${measure.padEnd(64)} ${value.padStart(12)}  ${target?.text ?? ""}`.trimEnd());
  }
}

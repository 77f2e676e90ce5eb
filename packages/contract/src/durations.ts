export const SECONDS_IN = { week: 604_800, day: 86_400, hour: 3600, minute: 60, second: 1 } as const;
export type DurationUnit = keyof typeof SECONDS_IN;

/** The largest unit that measures so many seconds exactly. */
export function splitDuration(seconds: number): { amount: number; unit: DurationUnit } {
  const units = Object.keys(SECONDS_IN) as DurationUnit[];
  const unit = units.find((each) => seconds % SECONDS_IN[each] === 0) ?? "second";
  return { amount: seconds / SECONDS_IN[unit], unit };
}

export function describeDuration(seconds: number): string {
  const { amount, unit } = splitDuration(seconds);
  return `${amount} ${unit}${amount === 1 ? "" : "s"}`;
}

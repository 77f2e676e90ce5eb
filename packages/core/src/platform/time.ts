export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function iso(time: number): string;
export function iso(time: number | null): string | null;
export function iso(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

export function utcDay(time: number): string {
  return iso(time).slice(0, 10);
}

export function utcMonth(time: number): string {
  return iso(time).slice(0, 7);
}

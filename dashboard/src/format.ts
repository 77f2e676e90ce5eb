import type { PushService } from "@shirase/contract/subscriptions";

/** A push service tells which family of browsers a device is in, and no more. */
export const SERVICE_NAMES: Record<PushService, string> = {
  fcm: "Chrome",
  apple: "Safari",
  mozilla: "Firefox",
  wns: "Edge",
  expo: "Expo",
  other: "Other",
};

export function formatNumber(value: number): string {
  return value.toLocaleString("en");
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : nouns}`;
}

export function formatShare(part: number, whole: number): string {
  // Rounding must not hide a few failures, as 0% failed or as 100% sent.
  if (part > 0 && part / whole < 0.001) return "<0.1%";
  const options = { style: "percent", maximumFractionDigits: 1, roundingMode: "floor" } as const;
  return whole === 0 ? "–" : (part / whole).toLocaleString("en", options);
}

export function formatInstant(instant: string, timeZone?: string): string {
  const date = { weekday: "short", year: "numeric", month: "short", day: "numeric" } as const;
  const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" } as const;
  return new Date(instant).toLocaleString("en", { ...date, ...time, timeZone });
}

/** A day such as 2027-03-10, without its year. */
export function formatDate(date: string): string {
  return new Date(date).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

const relative = new Intl.RelativeTimeFormat("en");
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function formatRelative(instant: string): string {
  const ahead = Date.parse(instant) - Date.now();
  if (Math.abs(ahead) > 30 * 86_400_000) return new Date(instant).toLocaleDateString("en", { dateStyle: "medium" });
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  if (unit) return relative.format(Math.round(ahead / unit[1]), unit[0]);
  return ahead > 5000 ? "in under a minute" : "just now";
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Items as people type or paste them: separated by commas or lines. */
export function splitList(text: string): string[] {
  return text
    .split(/[,、，\n]/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** An instant as a `datetime-local` input holds it, in this browser's zone. */
export function toLocalInput(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** What is no date is passed on, for the API to refuse by name. */
export function fromLocalInput(text: string): string {
  return new Date(text).toJSON() ?? text;
}

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Undefined for a send that goes out at once. */
export function describeTiming({
  sendAt,
  localTime,
}: {
  sendAt?: string | null;
  localTime?: string | null;
}): string | undefined {
  if (localTime) return formatInstant(`${localTime}Z`, "UTC").replace("UTC", "in each recipient's zone");
  return sendAt ? formatInstant(sendAt) : undefined;
}

import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { instantOf } from "@shirase/core/platform/local-time";
import { DAY, utcDay } from "@shirase/core/platform/time";
import type { OneSignalRequest } from "./request.ts";

function timeOfDay(text = ""): string {
  const [, hours, minutes, half] = /^(\d\d?):([0-5]\d)(?::\d\d)? ?([AP]M)?$/i.exec(text.trim()) ?? [];
  if (!(Number(hours) <= (half ? 12 : 23))) {
    throw fieldError("INVALID_INPUT", "delivery_time_of_day", "must be a time such as 9:00AM or 21:45");
  }
  const hour = half ? (Number(hours) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hours);
  return `${String(hour).padStart(2, "0")}:${minutes}`;
}

/** The earliest time at which anyone is to get it. */
export function startOf({ send_after: text }: OneSignalRequest, now: number): number {
  if (!text) return now;
  // They take "24th", which Date.parse does not. And it reads a text with no year as one of 2001, which would go at once.
  const at = /\b\d{4}\b/.test(text) ? Date.parse(text.replace(/(?<=\d)(st|nd|rd|th)\b/, "")) : Number.NaN;
  if (Number.isNaN(at)) throw fieldError("INVALID_INPUT", "send_after", "must be a time such as 2030-01-31T14:00:00Z");
  if (at > now + LIMITS.scheduleAhead * 1000)
    throw fieldError("INVALID_INPUT", "send_after", "is more than a year ahead");
  return Math.max(now, at);
}

/** A send has one local date, so it is the first on which the time has passed in none of the audience's zones. */
export function toLocalTime(request: OneSignalRequest, now: number, zones: string[]): string {
  const [start, time] = [startOf(request, now), timeOfDay(request.delivery_time_of_day)];
  for (let day = start - DAY; ; day += DAY) {
    const localTime = `${utcDay(day)}T${time}`;
    if (zones.every((zone) => instantOf(localTime, zone) >= start)) return localTime;
  }
}

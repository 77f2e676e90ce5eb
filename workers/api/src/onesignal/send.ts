import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { Notify, type Timing } from "@shirase/contract/notify";
import { parse } from "@shirase/contract/parse";
import { windowOf } from "@shirase/core/platform/local-time";
import { DAY, iso, utcDay } from "@shirase/core/platform/time";
import { toAudienceInput } from "./audience.ts";
import type { OneSignalRequest } from "./request.ts";

const DEFAULT_TTL = 3 * 86_400;
const HIGH_PRIORITY = 10;

function timeOfDay(text = ""): string {
  const [, hours, minutes, half] = /^(\d\d?):([0-5]\d)(?::\d\d)? ?([AP]M)?$/i.exec(text.trim()) ?? [];
  if (!(Number(hours) <= (half ? 12 : 23))) {
    throw fieldError("INVALID_INPUT", "delivery_time_of_day", "must be a time such as 9:00AM or 21:45");
  }
  const hour = half ? (Number(hours) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hours);
  return `${String(hour).padStart(2, "0")}:${minutes}`;
}

function toTiming(request: OneSignalRequest, now: number): Timing {
  const after = request.send_after ? Math.max(now, Date.parse(request.send_after)) : now;
  if (Number.isNaN(after))
    throw fieldError("INVALID_INPUT", "send_after", "must be a time such as 2030-01-31T14:00:00Z");
  if (!request.delayed_option) return after > now ? { sendAt: iso(after) } : {};
  const time = timeOfDay(request.delivery_time_of_day);
  // A send has one local date, so it is the first on which nobody's time has passed.
  const days = [0, 1, 2].map((ahead) => `${utcDay(after + ahead * DAY)}T${time}`);
  return { localTime: days.find((localTime) => windowOf(localTime).first >= after) };
}

/** Their request as one of ours. A refusal of its content names our fields. */
export function toSend(request: OneSignalRequest, appName: string, now: number): Notify {
  const { contents, headings = {}, ttl = DEFAULT_TTL } = request;
  const wording = (language: string): object => ({
    title: headings[language] || headings.en || appName,
    body: contents[language] || contents.en,
  });
  const languages = Object.keys({ ...contents, ...headings }).filter(
    (tag) => tag !== "en" && (contents[tag] || headings[tag]),
  );
  const link = (url?: string): string | undefined => (url === "do_not_open" ? undefined : url || undefined);
  return parse(Notify, {
    ...wording("en"),
    locales: languages.length > 0 ? Object.fromEntries(languages.map((tag) => [tag, wording(tag)])) : undefined,
    url: link(request.web_url || request.url),
    icon: link(request.chrome_web_icon),
    badge: link(request.chrome_web_badge),
    image: link(request.chrome_web_image),
    actions: request.web_buttons?.map(({ id, text, icon, url }) => ({
      action: id,
      title: text,
      icon: link(icon),
      url: link(url),
    })),
    data: request.data,
    tag: request.web_push_topic || undefined,
    // Our TTL also covers the wait in the queue, so 0 would expire before the push is made.
    ttl: Math.min(LIMITS.ttl, ttl || 60),
    urgency: request.priority === HIGH_PRIORITY ? "high" : undefined,
    ...toTiming(request, now),
    to: toAudienceInput(request),
  });
}

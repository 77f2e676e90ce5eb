import { hasLiquid } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { Notify } from "@shirase/contract/notify";
import { parse } from "@shirase/contract/parse";
import { iso } from "@shirase/core/platform/time";
import { toAudienceInput } from "./audience.ts";
import { type OneSignalRequest, USE_OURS } from "./request.ts";
import { startOf } from "./timing.ts";

const DEFAULT_TTL = 3 * 86_400;
const HIGH_PRIORITY = 10;
const OTHER_CHANNELS = ["sms_from", "email_subject", "email_body"];

/** Without these refusals an SMS would go out as a push, and everyone would see the braces of a personal text. */
function refuseOtherContent(request: OneSignalRequest): void {
  const otherChannel = OTHER_CHANNELS.find((name) => request[name]);
  if (otherChannel)
    throw fieldError("INVALID_INPUT", otherChannel, "cannot be honoured, since Shirase sends only pushes");
  const { contents, headings = {}, url, web_url: webUrl } = request;
  const texts = { contents: Object.values(contents), headings: Object.values(headings), url: [url], web_url: [webUrl] };
  const [liquid] = Object.entries(texts).find(([, own]) => own.some((text) => text && hasLiquid(text))) ?? [];
  if (liquid) throw fieldError("INVALID_INPUT", liquid, `holds Liquid, which this route does not render. ${USE_OURS}`);
}

/** Their request as one of ours, but for a local time. A refusal of its content names our fields. */
export function toSend(request: OneSignalRequest, appName: string, now: number): Notify {
  refuseOtherContent(request);
  const start = startOf(request, now);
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
    icon: link(request.chrome_web_icon || request.firefox_icon),
    badge: link(request.chrome_web_badge),
    image: link(request.chrome_web_image || request.global_image),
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
    bypassCaps: request.enable_frequency_cap === false || undefined,
    sendAt: start > now && !request.delayed_option ? iso(start) : undefined,
    to: toAudienceInput(request, start),
  });
}

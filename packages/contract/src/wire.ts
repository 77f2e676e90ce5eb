import type { Content } from "./content.ts";
import { bestLocale } from "./locales.ts";
import type { PayloadFormat } from "./subscriptions.ts";

/** Ids and receipts have fixed lengths, so a push's size is known before it is accepted. */
const NOTIFICATION_ID_LENGTH = 26;
export const RECEIPT_LENGTH = 32;

/** The query parameter that carries a receipt to the page, which reports it and removes it. */
const RECEIPT_PARAMETER = "shirase_receipt";

const encoder = new TextEncoder();

export interface Envelope {
  notificationId: string;
  siteUrl: string;
  locale: string | null;
  /** Absent when the app wants no receipts. */
  receipt?: string;
  reportClicked?: boolean;
  reportDisplayed?: boolean;
  inbox?: boolean;
  /** Whether its `snooze` button is to be reported with the receipt, and open nothing. */
  snooze?: boolean;
  /** Safari opens a link without running the worker, so the receipt has to ride in the link. */
  receiptInLinks?: boolean;
  /** Query parameters for each link that lacks them. */
  utm?: Record<string, string | undefined>;
  /** For content that has none of its own. */
  defaultIcon?: string | null;
  defaultBadge?: string | null;
}

/** Declarative Web Push. WebKit refuses a null or a relative URL, so unset members are left out. */
export interface DeclarativePush {
  web_push: 8030;
  notification: {
    title: string;
    body: string;
    navigate: string;
    tag: string;
    lang?: string;
    icon?: string;
    badge?: string;
    image?: string;
    data?: unknown;
    dir?: "auto" | "ltr" | "rtl";
    renotify?: boolean;
    requireInteraction?: boolean;
    silent?: boolean;
    /** In milliseconds since 1970. */
    timestamp?: number;
    /** Where Safari 18 reads it. Later versions read it at the top level. */
    app_badge?: number;
    actions?: { action: string; title: string; navigate: string; icon?: string }[];
  };
  app_badge?: number;
  /** For Shirase's service worker: the token to report with, which events to report, and whether the inbox changed. */
  shirase?: { receipt?: string; clicked?: true; displayed?: true; inbox?: true; snoozed?: true };
}

/** How long a reminder's snooze button puts it off, in any language. Undefined if it has no such button. */
export function snoozeSeconds({ actions = [], locales = {} }: Content): number | undefined {
  const buttons: { action: string; seconds?: number }[] = [
    ...actions,
    ...Object.values(locales).flatMap((translation) => translation.actions ?? []),
  ];
  return buttons.find(({ seconds }) => seconds !== undefined)?.seconds;
}

/** The content with the translation that is closest to `locale` laid over it. */
export function translate(content: Content, locale: string | null): Content & { lang?: string } {
  const lang = bestLocale(content.locales, locale);
  const {
    title,
    body,
    url = content.url,
    image = content.image,
    actions = content.actions,
  } = content.locales?.[lang ?? ""] ?? content;
  return { ...content, title, body, url, image, actions, lang };
}

/** The content as one reader sees it: in their language, with every URL absolute. */
export function resolveContent(original: Content, envelope: Envelope): DeclarativePush["notification"] {
  const absolute = (link?: string | null): string | undefined =>
    link ? new URL(link, envelope.siteUrl).href : undefined;
  const content = translate(original, envelope.locale);
  const { title, body, lang, dir, renotify, requireInteraction, silent, timestamp } = content;
  const navigate = absolute(content.url) ?? envelope.siteUrl;
  return {
    title,
    body,
    navigate,
    tag: content.tag ?? envelope.notificationId,
    lang,
    icon: absolute(content.icon ?? envelope.defaultIcon),
    badge: absolute(content.badge ?? envelope.defaultBadge),
    image: absolute(content.image),
    data: content.data ?? undefined,
    dir,
    renotify,
    requireInteraction,
    silent,
    // The Notification API has no time before 1970.
    timestamp: timestamp === undefined ? undefined : Math.max(0, Date.parse(timestamp)),
    app_badge: content.appBadge,
    actions: content.actions?.map(({ action, title, url, icon }) => ({
      action,
      title,
      navigate: absolute(url) ?? navigate,
      icon: absolute(icon),
    })),
  };
}

/** The query is extended as text, since `searchParams` would respell it. */
function withParameters<Link extends { navigate: string }>(link: Link, added: [string, string | undefined][]): Link {
  const url = new URL(link.navigate);
  for (const [name, value] of added)
    if (value !== undefined) url.search += `${url.search && "&"}${name}=${encodeURIComponent(value)}`;
  return { ...link, navigate: url.href };
}

/** Only the app's own site gets the receipt. */
function withReceipt<Link extends { navigate: string }>(link: Link, { siteUrl, receipt }: Envelope): Link {
  const own = new URL(link.navigate).origin === new URL(siteUrl).origin;
  return own ? withParameters(link, [[RECEIPT_PARAMETER, receipt]]) : link;
}

function withUtm(shown: DeclarativePush["notification"], { utm }: Envelope): DeclarativePush["notification"] {
  if (!utm) return shown;
  const tag = <Link extends { navigate: string }>(link: Link): Link => {
    const { searchParams } = new URL(link.navigate);
    const lacking = Object.entries(utm).filter(([name]) => !searchParams.has(name));
    return withParameters(link, lacking);
  };
  return { ...tag(shown), actions: shown.actions?.map(tag) };
}

function toDeclarative(shown: DeclarativePush["notification"], envelope: Envelope): DeclarativePush {
  const { receipt, reportClicked, reportDisplayed, inbox, receiptInLinks } = envelope;
  const reports = { clicked: reportClicked || undefined, displayed: reportDisplayed || undefined };
  return {
    web_push: 8030,
    notification:
      receiptInLinks && reportClicked
        ? { ...withReceipt(shown, envelope), actions: shown.actions?.map((action) => withReceipt(action, envelope)) }
        : shown,
    app_badge: shown.app_badge,
    shirase:
      receipt || inbox
        ? { receipt, ...reports, inbox: inbox || undefined, snoozed: envelope.snooze || undefined }
        : undefined,
  };
}

const FORMATS: Record<PayloadFormat, (shown: DeclarativePush["notification"], envelope: Envelope) => object> = {
  declarative: toDeclarative,
  onesignal: ({ title, body, icon, badge, image, navigate, tag, data, actions }, { notificationId }) => ({
    title,
    alert: body,
    icon,
    badge,
    image,
    tag,
    o: actions?.map((button) => ({ i: button.action, n: button.title, p: button.icon, u: button.navigate })),
    custom: { i: uuidOf(notificationId), u: navigate, a: data },
  }),
  flat: ({ navigate, app_badge, lang: _lang, actions: _actions, ...options }) => ({
    ...options,
    url: navigate,
    appBadge: app_badge,
  }),
};

/** OneSignal's worker ignores a push whose id is not shaped like a version 4 UUID. */
function uuidOf(notificationId: string): string {
  const hex = [...notificationId.slice(-15)].map((character) => character.charCodeAt(0).toString(16)).join("");
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, "$1-$2-4$3-8$4-$5");
}

/** The plaintext of one push. */
function renderPush(content: Content, envelope: Envelope, format: PayloadFormat = "declarative"): string {
  return JSON.stringify(FORMATS[format](withUtm(resolveContent(content, envelope), envelope), envelope));
}

/** The push with as many of the envelope's extras as fit in `maxBytes`. They never cost a push its delivery. */
export function encodePush(content: Content, envelope: Envelope, format: PayloadFormat, maxBytes: number): Uint8Array {
  const push = encoder.encode(renderPush(content, envelope, format));
  if (push.length <= maxBytes) return push;
  if (envelope.utm) return encodePush(content, { ...envelope, utm: undefined }, format, maxBytes);
  if (envelope.receiptInLinks) return encodePush(content, { ...envelope, receiptInLinks: false }, format, maxBytes);
  return encoder.encode(renderPush(content, { ...envelope, defaultIcon: null, defaultBadge: null }, format));
}

/** The size of the largest push that the content can become, with room for a receipt, and the language that has it. */
export function measurePush(content: Content, siteUrl: string): { bytes: number; locale: string | null } {
  const envelope = {
    notificationId: "n".repeat(NOTIFICATION_ID_LENGTH),
    receipt: "r".repeat(RECEIPT_LENGTH),
    reportClicked: true,
    reportDisplayed: true,
    inbox: true,
    snooze: snoozeSeconds(content) !== undefined,
    siteUrl,
  };
  return [null, ...Object.keys(content.locales ?? {})]
    .map((locale) => ({ locale, bytes: encoder.encode(renderPush(content, { ...envelope, locale })).length }))
    .reduce((largest, next) => (next.bytes > largest.bytes ? next : largest));
}

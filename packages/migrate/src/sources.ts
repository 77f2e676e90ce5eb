import type { PayloadFormat } from "@shirase/contract/subscriptions";

export type SourceName = "OneSignal" | "Pushpad" | "django-push-notifications" | "Laravel webpush" | "Web Push";

/** Gives the text in the column with this plain name. */
export type Cell = (name: string) => string | undefined;

export interface Source {
  name: SourceName;
  /** Any one of these columns tells it apart. */
  telltales: string[];
  /** What its service worker reads. */
  format: PayloadFormat;
  /** The further columns that the functions below read. */
  reads?: string[];
  /** What to do when the file has no columns for the keys. */
  withoutKeys?: string;
  /** Whether the row is something other than a browser. */
  isOtherChannel?(cell: Cell, endpoint: string | undefined): boolean;
  /** The URL for a row that holds only a token. */
  endpointOf?(cell: Cell, token: string): string | undefined;
  /** The model that the user id belongs to. */
  ownerType?(cell: Cell): string | undefined;
}

/** Chrome, Firefox, and Safari from version 16. Type 7 is the older Safari, which went through APNs. */
const ONESIGNAL_BROWSERS = [5, 8, 17];

const DJANGO_SERVICES = new Map([
  ["CHROME", "https://fcm.googleapis.com/fcm/send/"],
  ["OPERA", "https://fcm.googleapis.com/fcm/send/"],
  ["FIREFOX", "https://updates.push.services.mozilla.com/wpush/v2/"],
]);

const SOURCES: Source[] = [
  {
    name: "OneSignal",
    telltales: ["webp256", "webauth", "invalididentifier", "notificationtypes", "sessioncount"],
    format: "onesignal",
    reads: ["devicetype"],
    withoutKeys:
      "This OneSignal export has no web_p256 and web_auth columns, and no push can be encrypted without them. Export again " +
      'through its API with "extra_fields": ["web_p256", "web_auth", "external_user_id", "notification_types", "timezone_id", "country"].',
    isOtherChannel(cell, endpoint) {
      const type = Number(cell("devicetype"));
      if (cell("webp256") || cell("webauth")) return false;
      return Number.isNaN(type) ? !endpoint?.startsWith("http") : !ONESIGNAL_BROWSERS.includes(type);
    },
  },
  {
    name: "django-push-notifications",
    telltales: ["registrationid"],
    format: "flat",
    reads: ["browser"],
    endpointOf(cell, token) {
      return DJANGO_SERVICES.get(cell("browser")?.toUpperCase() ?? "")?.concat(token);
    },
  },
  {
    name: "Laravel webpush",
    telltales: ["subscribabletype", "subscribableid", "contentencoding"],
    format: "flat",
    reads: ["subscribabletype"],
    ownerType: (cell) => cell("subscribabletype")?.split("\\").at(-1),
  },
  { name: "Pushpad", telltales: ["uid"], format: "flat" },
];

const HAND_MADE: Source = { name: "Web Push", telltales: [], format: "flat" };

export function sourceOf(plainNames: string[]): Source {
  return SOURCES.find(({ telltales }) => telltales.some((name) => plainNames.includes(name))) ?? HAND_MADE;
}

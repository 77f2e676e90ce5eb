import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";

const LOOPBACK_HOSTS = new Set(["localhost", "127.0.0.1", "[::1]"]);

/** Control characters and lone surrogates do not survive a URL, a header or SQLite's JSON functions unchanged. */
export function identifier(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1, "must not be empty")
    .max(maxLength, `must have at most ${maxLength} characters`)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "must not contain control characters");
}

export const Name = identifier(LIMITS.nameLength);
export const Key = identifier(LIMITS.keyLength);

/** JSON has already rounded a number past 2^53, which would then name another user. */
export const UserId = z
  .preprocess((id: string | number, context) => {
    if (typeof id !== "number") return id;
    if (Number.isSafeInteger(id)) return String(id);
    context.addIssue("must be text, or a whole number below 2^53. Write a larger one as text");
    return z.NEVER;
  }, Key)
  .meta({ description: "Your own id for the user." });

export function listOf<Item extends z.ZodType>(item: Item, max: number): z.ZodArray<Item> {
  return z.array(item).max(max, `must have at most ${max} items`);
}

export function nonEmptyListOf<Item extends z.ZodType>(item: Item, max: number): z.ZodArray<Item> {
  return listOf(item, max).min(1, "must not be an empty list");
}

export const Labels = listOf(Name, LIMITS.labels).overwrite((labels) => [...new Set(labels)]);

export function isWebUrl(text: string): boolean {
  if (text.length > LIMITS.urlLength || !URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || (protocol === "http:" && LOOPBACK_HOSTS.has(hostname));
}

/** `//host`, `/\host` and the like begin with a slash and still leave the site. */
function isSitePath(text: string): boolean {
  const site = "https://site.invalid";
  const fits = text.length <= LIMITS.urlLength && text.startsWith("/") && URL.canParse(text, site);
  return fits && new URL(text, site).origin === site;
}

export const WebUrl = z
  .string()
  .refine(isWebUrl, refusal("INVALID_URL", "must be an https URL (or http on localhost)"));

export function isLink(text: string): boolean {
  return isWebUrl(text) || isSitePath(text);
}

export const LINK_RULE = "must be an https URL (or http on localhost), or a path on the app's site such as /orders/7";

export const Link = z.string().refine(isLink, refusal("INVALID_URL", LINK_RULE));

/** A string that is rewritten to its one spelling, or refused with `message` when `spell` finds none. */
function canonical(spell: (text: string) => string | undefined, message: string): z.ZodString {
  const trySpell = (text: string): string | undefined => {
    try {
      return text.length <= LIMITS.nameLength ? spell(text.trim()) : undefined;
    } catch {
      // Intl refuses by throwing.
      return undefined;
    }
  };
  return z
    .string()
    .overwrite((text) => trySpell(text) ?? "")
    .min(1, message);
}

const zoneSpellings = new Map<string, string>();

/** Intl also takes offsets, and Java's names such as JST and BST (Bangladesh). Those are no IANA zones, and Temporal throws on the names. */
const NOT_IANA = /^[^a-z]|^(?!cet|eet|est|gmt|hst|met|mst|uct|wet)..t$/i;

function spellZone(text: string): string | undefined {
  if (NOT_IANA.test(text)) return undefined;
  const key = text.toLowerCase();
  // A formatter is slow to make, and an import names the same few zones a thousand times.
  const resolved =
    zoneSpellings.get(key) ?? new Intl.DateTimeFormat("en", { timeZone: text }).resolvedOptions().timeZone;
  zoneSpellings.set(key, resolved);
  // Intl answers Asia/Calcutta for Asia/Kolkata. Only the letter case is ours to correct.
  if (resolved.toLowerCase() === key) return resolved;
  return text === key ? key.replace(/(?<![a-z])[a-z]/g, (initial) => initial.toUpperCase()) : text;
}

export const TimeZone = canonical(spellZone, "must be an IANA time zone such as Asia/Tokyo");

export const Locale = canonical(
  (text) => Intl.getCanonicalLocales(text.replaceAll("_", "-"))[0],
  "must be a language tag such as en or pt-BR",
);

export const TimeOfDay = canonical((text) => {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)(?::00)?$/.exec(text) ?? [];
  return hour && `${hour.padStart(2, "0")}:${minute}`;
}, "must be a time of day from 00:00 to 23:59");

const localDateTime = z.iso.datetime({ precision: -1, local: true });

export const LocalDateTime = canonical((text) => {
  const [, date, hour = "", minute] = /^(\d{4}-\d\d-\d\d)[T ](\d\d?):(\d\d)(?::00)?$/.exec(text) ?? [];
  return localDateTime.safeParse(`${date}T${hour.padStart(2, "0")}:${minute}`).data;
}, "must be a date and time with no offset, such as 2027-01-05T09:00");

const instant = z.union([z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })]);

function spellInstant(text: string): string | undefined {
  // Python and SQL write a space for the T, and offsets as +0900 or +09.
  const strict = text
    .replace(" ", "T")
    .replace(/([+-]\d\d)(\d\d)?$/, (_, hours: string, minutes = "00") => `${hours}:${minutes}`);
  // An offset can carry the year past 9999, so the result is checked too.
  return instant.safeParse(strict).success ? instant.safeParse(new Date(strict).toISOString()).data : undefined;
}

export const Instant = canonical(
  spellInstant,
  "must be an ISO 8601 time with an offset, such as 2027-01-05T09:00:00Z or 2027-01-05T09:00:00+09:00",
).meta({ format: "date-time" });

/** A time in an answer. */
export const Timestamp = z.iso.datetime();

export const PageQuery = z.object({
  limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageSize).default(LIMITS.defaultPageSize),
  cursor: identifier(1024).optional(),
});
export type PageQuery = z.output<typeof PageQuery>;

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ data: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ data: z.array(item), nextCursor: z.string().nullable() });
}

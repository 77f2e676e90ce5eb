import type { AttributeValue } from "@shirase/contract/attributes";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Operator } from "@shirase/contract/filter-fields";
import type { Filter } from "@shirase/contract/filters";
import type { To } from "@shirase/contract/notify";
import { numberIfNumeric } from "@shirase/contract/numeric-text";
import type { Condition, OneSignalRequest } from "./request.ts";

const EVERYONE = ["All", "Subscribed Users", "Total Subscriptions"];
const KNOWN_LISTS = ["include_aliases", "include_external_user_ids", "included_segments", "excluded_segments"];
/** Ignoring one of these would reach browsers that the caller left out. */
const BROWSERS = ["isChromeWeb", "isFirefox", "isSafari"];
const PLATFORMS = ["isAnyWeb", ...BROWSERS];
const OTHER_PLATFORMS = ["isIos", "isAndroid", "isHuawei", "isWP_WNS", "isAdm", "isChrome"];

const ORDERS = new Map<string | undefined, Operator>([
  [">", "gt"],
  ["<", "lt"],
]);
const ELAPSED = new Map<string | undefined, Operator>([
  ["time_elapsed_gt", "lt"],
  ["time_elapsed_lt", "gt"],
]);
const TEXT_FIELDS = new Map<string | undefined, string>([
  ["language", "locale"],
  ["country", "country"],
]);
const TIME_FIELDS = new Map<string | undefined, string>([
  ["last_session", "lastSeenAt"],
  ["first_session", "subscribedAt"],
]);

/** Their tags are all text. Here "12" is a number if it was imported, and either if a page has set it since. */
function formsOfTag(text: string): AttributeValue[] {
  const typed = text === "true" || text === "false" ? text === "true" : numberIfNumeric(text);
  return typed === text ? [text] : [typed, text];
}

function compare(
  field: string,
  { relation, value }: Condition,
  formsOf: (text: string) => AttributeValue[],
): Filter | undefined {
  if (relation === "exists") return { field, op: "exists" };
  if (relation === "not_exists") return { not: { field, op: "exists" } };
  if (value === undefined) return undefined;
  const among = (texts: string[]): Filter => ({ field, op: "in", value: texts.flatMap(formsOf) });
  const listed = value.split(",").map((item) => item.trim());
  if (relation === "=") return among([value]);
  if (relation === "!=") return { not: among([value]) };
  if (relation === "in_array") return among(listed);
  if (relation === "not_in_array") return { not: among(listed) };
  const op = ORDERS.get(relation);
  return op && { field, op, value: numberIfNumeric(value) };
}

/** The tag holds a Unix time, and the value is in seconds. */
function timeElapsed(field: string, { relation, value = "" }: Condition, start: number): Filter | undefined {
  const [op, seconds] = [ELAPSED.get(relation), numberIfNumeric(value)];
  return op && typeof seconds === "number" ? { field, op, value: Math.floor(start / 1000) - seconds } : undefined;
}

function hoursAgo(field: string, { relation, hours_ago: hours }: Condition): Filter | undefined {
  if (!(Number(hours) > 0)) return undefined;
  const within: Filter = { field, op: "within", value: Math.ceil(Number(hours) * 3600) };
  if (relation === "<") return within;
  return relation === ">" ? { all: [{ field, op: "exists" }, { not: within }] } : undefined;
}

function toCondition(condition: Condition, start: number): Filter | undefined {
  const { field, key } = condition;
  const [text, time] = [TEXT_FIELDS.get(field), TIME_FIELDS.get(field)];
  if (field === "tag" && key)
    return timeElapsed(`device.${key}`, condition, start) ?? compare(`device.${key}`, condition, formsOfTag);
  if (text) return compare(text, condition, (value) => [value]);
  return time ? hoursAgo(time, condition) : undefined;
}

/** AND binds tighter than OR. */
function toFilter(conditions: Condition[], start: number): Filter {
  const groups: Filter[][] = [[]];
  for (const [index, condition] of conditions.entries()) {
    const { operator, field } = condition;
    if (operator && field === undefined) {
      if (operator === "OR") groups.push([]);
      continue;
    }
    const filter = operator === "OR" ? undefined : toCondition(condition, start);
    if (!filter) {
      const known = "tag, language, country, last_session and first_session";
      throw fieldError(
        "INVALID_INPUT",
        `filters.${index}`,
        `cannot be honoured. Check its relation and value: Shirase takes ${known}`,
      );
    }
    groups.at(-1)?.push(filter);
  }
  if (groups.some((group) => group.length === 0))
    throw fieldError("INVALID_INPUT", "filters", "needs a condition on each side of OR");
  return { any: groups.map((all) => ({ all })) };
}

function refuseOtherTargeting(request: OneSignalRequest): void {
  const isGiven = (value: unknown): boolean =>
    value != null && value !== false && !(Array.isArray(value) && value.length === 0);
  const targets = (name: string): boolean =>
    /^(include|exclude|email_to$|tags$)/.test(name) && !KNOWN_LISTS.includes(name);
  const other = Object.keys(request).find((name) => targets(name) && isGiven(request[name]));
  if (other)
    throw fieldError(
      "INVALID_INPUT",
      other,
      "cannot be honoured. Use include_aliases.external_id, segments or filters",
    );
  // Naming one platform turns the others off.
  const narrowed = [...PLATFORMS, ...OTHER_PLATFORMS].find((name) => request[name] === true);
  const everyBrowser = request.isAnyWeb || BROWSERS.every((name) => request[name]);
  const refused = PLATFORMS.find((name) => request[name] === false) ?? (everyBrowser ? undefined : narrowed);
  if (refused)
    throw fieldError(
      "INVALID_INPUT",
      refused,
      "cannot be honoured, since Shirase sends to every browser. Leave it out",
    );
}

/** Undefined is everyone, which only a segment that stands for everyone leads to. */
export function toAudienceInput(request: OneSignalRequest, start: number): To | undefined {
  refuseOtherTargeting(request);
  const { included_segments: included = [], excluded_segments: excluded = [], filters = [] } = request;
  const userIds = [...(request.include_aliases?.external_id ?? []), ...(request.include_external_user_ids ?? [])];
  if ([userIds, included, filters].every((list) => list.length === 0)) {
    throw new ShiraseError("MISSING_FIELDS", "Name an audience: include_aliases, included_segments or filters.");
  }
  const isEveryone = (label: string): boolean => EVERYONE.includes(label);
  const anyOf = (labels: string[]): Filter => ({ any: labels.map((segment) => ({ segment })) });
  const all: Filter[] = [
    ...(included.length > 0 && !included.some(isEveryone) ? [anyOf(included)] : []),
    ...(excluded.length > 0 ? [{ not: anyOf(excluded) }] : []),
    ...(filters.length > 0 ? [toFilter(filters, start)] : []),
  ];
  const to = { ...(userIds.length > 0 && { userIds }), ...(all.length > 0 && { where: { all } }) };
  return Object.keys(to).length > 0 ? to : undefined;
}

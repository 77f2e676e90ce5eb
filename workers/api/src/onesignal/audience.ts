import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Operator } from "@shirase/contract/filter-fields";
import type { Filter } from "@shirase/contract/filters";
import type { To } from "@shirase/contract/notify";
import { numberIfNumeric } from "@shirase/contract/numeric-text";
import type { Condition, OneSignalRequest } from "./request.ts";

const EVERYONE = ["All", "Subscribed Users", "Total Subscriptions"];
const KNOWN_LISTS = ["include_aliases", "include_external_user_ids", "included_segments", "excluded_segments"];
/** Ignoring one of these would reach browsers that the caller left out. */
const PLATFORMS = ["isAnyWeb", "isChromeWeb", "isFirefox", "isSafari"];
const OTHER_PLATFORMS = ["isIos", "isAndroid", "isHuawei", "isWP_WNS", "isAdm", "isChrome"];

const COMPARISONS = new Map<string | undefined, Operator>([
  ["=", "eq"],
  ["!=", "ne"],
  [">", "gt"],
  ["<", "lt"],
]);
const TEXT_FIELDS = new Map<string | undefined, string>([
  ["language", "locale"],
  ["country", "country"],
]);
const TIME_FIELDS = new Map<string | undefined, string>([
  ["last_session", "lastSeenAt"],
  ["first_session", "subscribedAt"],
]);

function compare(
  field: string,
  { relation, value }: Condition,
  read: (text: string) => string | number,
): Filter | undefined {
  if (relation === "exists") return { field, op: "exists" };
  if (relation === "not_exists") return { not: { field, op: "exists" } };
  if (value === undefined) return undefined;
  const among: Filter = { field, op: "in", value: value.split(",").map((item) => read(item.trim())) };
  if (relation === "in_array") return among;
  if (relation === "not_in_array") return { not: among };
  const op = COMPARISONS.get(relation);
  return op && { field, op, value: read(value) };
}

function hoursAgo(field: string, { relation, hours_ago: hours }: Condition): Filter | undefined {
  if (!(Number(hours) > 0)) return undefined;
  const within: Filter = { field, op: "within", value: Math.ceil(Number(hours) * 3600) };
  if (relation === "<") return within;
  return relation === ">" ? { all: [{ field, op: "exists" }, { not: within }] } : undefined;
}

function toCondition(condition: Condition): Filter | undefined {
  const { field, key } = condition;
  const [text, time] = [TEXT_FIELDS.get(field), TIME_FIELDS.get(field)];
  if (field === "tag" && key) return compare(`device.${key}`, condition, numberIfNumeric);
  if (text) return compare(text, condition, String);
  return time ? hoursAgo(time, condition) : undefined;
}

/** AND binds tighter than OR. */
function toFilter(conditions: Condition[]): Filter {
  const groups: Filter[][] = [[]];
  for (const [index, condition] of conditions.entries()) {
    const { operator, field } = condition;
    if (operator && field === undefined) {
      if (operator === "OR") groups.push([]);
      continue;
    }
    const filter = operator === "OR" ? undefined : toCondition(condition);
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
  const isGiven = (value: unknown): boolean => value != null && !(Array.isArray(value) && value.length === 0);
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
  const refused = PLATFORMS.find((name) => request[name] === false) ?? (request.isAnyWeb ? undefined : narrowed);
  if (refused)
    throw fieldError(
      "INVALID_INPUT",
      refused,
      "cannot be honoured, since Shirase sends to every browser. Leave it out",
    );
}

/** Undefined is everyone, which only a segment that stands for everyone leads to. */
export function toAudienceInput(request: OneSignalRequest): To | undefined {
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
    ...(filters.length > 0 ? [toFilter(filters)] : []),
  ];
  const to = { ...(userIds.length > 0 && { userIds }), ...(all.length > 0 && { where: { all } }) };
  return Object.keys(to).length > 0 ? to : undefined;
}

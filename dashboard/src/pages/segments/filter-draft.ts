import type { AttributeType, AttributeValue } from "@shirase/contract/attributes";
import { SECONDS_IN } from "@shirase/contract/durations";
import { attributeOf, type BuiltInField, type Operator, TIME_FIELDS } from "@shirase/contract/filter-fields";
import { splitWindow, type TimeUnit } from "@shirase/contract/filter-words";
import type { FieldCondition, Filter } from "@shirase/contract/filters";
import { toLanguageTag } from "../../components/language-field.tsx";
import { fromLocalInput, splitList, toLocalInput } from "../../format.ts";

/* A filter as it stands in the builder, where it may be half filled in. */

export const SUBJECTS = {
  user: "User attribute",
  device: "Device attribute",
  event: "Event",
  tag: "Tag",
  topic: "Topic",
  country: "Country",
  locale: "Language",
  timezone: "Time zone",
  service: "Push service",
  lastSeenAt: "Last visit",
  lastClickedAt: "Last click",
  subscribedAt: "Subscribed",
  pausedUntil: "Device paused until",
  segment: "Segment",
} satisfies Record<BuiltInField, string> & Record<string, string>;
export type Subject = keyof typeof SUBJECTS;

/** `is` serves the subjects that are no field. */
type Test = Operator | "is";
export type Verb = Test | `not ${Test}`;

export interface Row {
  subject: Subject;
  /** Of the attribute, event, tag, topic or segment. */
  name: string;
  verb: Verb;
  type: AttributeType;
  value: string;
  amount: string;
  /** Empty for an event at any time. */
  unit: TimeUnit | "";
  atLeast: string;
  /** What it was read from, until it is edited. The fields cannot show every value exactly. */
  untouched?: Filter;
}

export const MODES = {
  all: "All of these",
  any: "Any of these",
  "not any": "None of these",
  "not all": "Not all of these",
};

export interface Group {
  mode: keyof typeof MODES;
  items: (Row | Group)[];
}

type Verbs = Partial<Record<Verb, string>>;

const EQUAL: Verbs = { eq: "is", ne: "is not" };
const LISTED: Verbs = { in: "is one of", "not in": "is none of" };
const CONTAINS: Verbs = { contains: "contains", "not contains": "does not contain" };
const SET: Verbs = { exists: "is set", "not exists": "is not set" };
const ORDER: Verbs = { gt: "is more than", gte: "is at least", lt: "is less than", lte: "is at most" };

const VERBS_BY_TYPE: Record<AttributeType, Verbs> = {
  string: { ...EQUAL, ...LISTED, ...CONTAINS, ...SET },
  number: { ...EQUAL, ...ORDER, ...LISTED, ...SET },
  boolean: { ...EQUAL, ...SET },
  time: { within: "is in the last", "not within": "is not in the last", lt: "is before", gt: "is after", ...SET },
};

const VERBS_BY_SUBJECT: Partial<Record<Subject, Verbs>> = {
  event: { is: "happened", "not is": "did not happen" },
  tag: { is: "they have it", "not is": "they do not have it" },
  topic: { is: "they follow it", "not is": "they do not follow it" },
  segment: { is: "they are in it", "not is": "they are not in it" },
  service: EQUAL,
};

/** For a test that the API took, and that the builder does not offer for that type. */
const OTHER_VERBS: Verbs = Object.assign({}, ...Object.values(VERBS_BY_TYPE), ORDER);

export const isAttribute = ({ subject }: Row): boolean => subject === "user" || subject === "device";
export const isField = ({ subject }: Pick<Row, "subject">): boolean =>
  !["event", "tag", "topic", "segment"].includes(subject);
export const testOf = ({ verb }: Row): Test => verb.replace("not ", "") as Test;

function offeredVerbs({ subject, type }: Pick<Row, "subject" | "type">): Verbs {
  return VERBS_BY_SUBJECT[subject] ?? VERBS_BY_TYPE[type];
}

export function verbsOf(row: Row): Record<string, string> {
  const offered = offeredVerbs(row);
  return { ...offered, [row.verb]: offered[row.verb] ?? OTHER_VERBS[row.verb] };
}

export function newRow(subject: Subject, type?: AttributeType): Row {
  type ??= TIME_FIELDS.some((field) => field === subject) ? "time" : "string";
  const verb = Object.keys(offeredVerbs({ subject, type }))[0] as Verb;
  const value = subject === "service" ? "fcm" : type === "boolean" ? "true" : "";
  return { subject, name: "", verb, type, value, amount: "7", unit: "day", atLeast: "1" };
}

function period(seconds: number | undefined): Pick<Row, "amount" | "unit"> {
  if (seconds === undefined) return { amount: "7", unit: "" };
  const { amount, unit } = splitWindow(seconds);
  return { amount: String(amount), unit };
}

function typeOf({ op, value }: FieldCondition): AttributeType {
  const [first = ""] = [value].flat();
  const isTime = typeof first === "string" && ["lt", "gt"].includes(op) && /^\d{4}-\d\d-\d\dT.+Z$/.test(first);
  return op === "within" || isTime ? "time" : (typeof first as AttributeType);
}

function fieldRow(condition: FieldCondition): Row {
  const { field, op, value } = condition;
  const attribute = attributeOf(field);
  const blank = attribute ? newRow(attribute.owner, typeOf(condition)) : newRow(field as BuiltInField);
  const row = { ...blank, name: attribute?.name ?? "", verb: op };
  if (op === "within") return { ...row, ...period(value as number) };
  if (value === undefined) return row;
  return { ...row, value: row.type === "time" ? toLocalInput(value as string) : [value].flat().join(", ") };
}

function toItem(filter: Filter): Row | Group {
  if ("all" in filter) return { mode: "all", items: filter.all.map(toItem) };
  if ("any" in filter) return { mode: "any", items: filter.any.map(toItem) };
  if ("not" in filter) {
    const inner = toItem(filter.not);
    const opposite = `not ${"mode" in inner ? inner.mode : inner.verb}`;
    if ("mode" in inner && opposite in MODES) return { ...inner, mode: opposite as Group["mode"] };
    if ("verb" in inner && opposite in offeredVerbs(inner))
      return { ...inner, verb: opposite as Verb, untouched: filter };
    return { mode: "not any", items: [inner] };
  }
  if ("field" in filter) return { ...fieldRow(filter), untouched: filter };
  if ("event" in filter)
    return { ...newRow("event"), name: filter.event, ...period(filter.within), atLeast: `${filter.atLeast ?? 1}` };
  const [subject, name] = Object.entries(filter)[0] as [Subject, string];
  return { ...newRow(subject), name };
}

export function toGroup(filter: Filter): Group {
  const item = toItem(filter);
  return "mode" in item ? item : { mode: "all", items: [item] };
}

/** Undefined for what is blank, no number or no language, which the API then refuses. */
function typed(row: Row, text: string): AttributeValue | undefined {
  const { subject, type } = row;
  if (text === "") return undefined;
  if (subject === "locale" && testOf(row) !== "contains") return toLanguageTag(text);
  if (type === "number") return Number.isFinite(Number(text)) ? Number(text) : undefined;
  if (type === "time") return fromLocalInput(text);
  return type === "boolean" ? text === "true" : text;
}

function conditionOf(row: Row): Filter {
  const [name, op] = [row.name.trim(), testOf(row)];
  const within = row.unit ? Math.round(Number(row.amount) * SECONDS_IN[row.unit]) : undefined;
  if (row.subject === "event")
    return { event: name, within, atLeast: row.atLeast === "1" ? undefined : Number(row.atLeast) };
  if (op === "is") return { [row.subject]: name } as Filter;
  const field = isAttribute(row) ? `${row.subject}.${name}` : row.subject;
  if (op === "exists") return { field, op };
  if (op === "within") return { field, op, value: within };
  if (op !== "in") return { field, op, value: typed(row, row.value.trim()) };
  const values = splitList(row.value).map((text) => typed(row, text));
  return { field, op, value: values.every((each) => each !== undefined) ? values : undefined };
}

/** A group of one is written as that one, which saves a level. */
export function toFilter(item: Row | Group): Filter {
  if ("verb" in item)
    return item.untouched ?? (item.verb.startsWith("not ") ? { not: conditionOf(item) } : conditionOf(item));
  const inner = item.items.map(toFilter);
  const joined =
    inner.length === 1 ? (inner[0] as Filter) : item.mode.endsWith("all") ? { all: inner } : { any: inner };
  return item.mode.startsWith("not ") ? { not: joined } : joined;
}

/** Where `toFilter` puts one of the group's items, given the group's own place. */
export function placeOf({ mode, items }: Group, place: string, index: number): string {
  const steps = mode.split(" ");
  return [place, ...(items.length === 1 ? steps.slice(0, -1) : [...steps, index])].join(".");
}

/** Whether something is still to be filled in. */
export function hasGaps(filter: Filter): boolean {
  if ("not" in filter) return hasGaps(filter.not);
  if ("all" in filter || "any" in filter) {
    const inner = "all" in filter ? filter.all : filter.any;
    return inner.length === 0 || inner.some(hasGaps);
  }
  if (!("field" in filter)) return Object.values(filter).some((value) => value === "" || value === 0);
  const { field, op, value } = filter;
  const lacksValue = value === undefined || (Array.isArray(value) && value.length === 0) || (op === "within" && !value);
  return attributeOf(field)?.name === "" || (op !== "exists" && lacksValue);
}

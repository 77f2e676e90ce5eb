import { type DurationUnit, splitDuration } from "./durations.ts";
import { attributeOf, type BuiltInField, type Operator } from "./filter-fields.ts";
import type { EventCondition, FieldCondition, Filter } from "./filters.ts";

const FIELDS: Record<BuiltInField, string> = {
  country: "country",
  locale: "language",
  timezone: "time zone",
  service: "push service",
  subscribedAt: "subscription time",
  lastSeenAt: "last visit",
  lastClickedAt: "last click",
  pausedUntil: "the end of the device's pause",
};

const VERBS: Record<Operator, string> = {
  eq: "is",
  ne: "is not",
  lt: "is below",
  lte: "is at most",
  gt: "is above",
  gte: "is at least",
  in: "is one of",
  contains: "contains",
  exists: "is set",
  within: "is within the last",
};

const TIME_VERBS: Partial<typeof VERBS> = { lt: "is before", lte: "is up to", gt: "is after", gte: "is from" };

export type TimeUnit = Exclude<DurationUnit, "week">;

/** A filter counts in days at most, as in "the last 7 days". */
export function splitWindow(seconds: number): { amount: number; unit: TimeUnit } {
  const { amount, unit } = splitDuration(seconds);
  return unit === "week" ? { amount: amount * 7, unit: "day" } : { amount, unit };
}

function describeWindow(seconds: number): string {
  const { amount, unit } = splitWindow(seconds);
  return amount === 1 ? unit : `${amount} ${unit}s`;
}

function describeField({ field, op, value }: FieldCondition): string {
  const isAttribute = attributeOf(field) !== undefined;
  const subject = isAttribute ? field : FIELDS[field as BuiltInField];
  const start = `${subject} ${(!isAttribute && TIME_VERBS[op]) || VERBS[op]}`;
  if (op === "exists") return start;
  if (op === "within") return `${start} ${describeWindow(value as number)}`;
  // The quotes tell the text "5" from the number.
  const values = [value].flat().map((each) => (isAttribute ? JSON.stringify(each) : each));
  return `${start} ${values.join(", ")}`;
}

function describeEvent({ event, within, atLeast = 1 }: EventCondition): string {
  const often = atLeast > 1 ? ` at least ${atLeast} times` : "";
  return `${event}${often}${within ? ` in the last ${describeWindow(within)}` : ""}`;
}

function describeOpposite(filter: Filter): string {
  if ("tag" in filter) return `has no tag ${filter.tag}`;
  if ("topic" in filter) return `does not follow ${filter.topic}`;
  if ("segment" in filter) return `is not in the segment ${filter.segment}`;
  if ("event" in filter) return `did not do ${describeEvent(filter)}`;
  return `not (${describeFilter(filter)})`;
}

/** A filter in plain English, for logs, the trace and lists. */
export function describeFilter(filter: Filter): string {
  const part = (inner: Filter): string =>
    "all" in inner || "any" in inner ? `(${describeFilter(inner)})` : describeFilter(inner);
  if ("all" in filter) return filter.all.map(part).join(" and ");
  if ("any" in filter) return filter.any.map(part).join(" or ");
  if ("not" in filter) return describeOpposite(filter.not);
  if ("tag" in filter) return `has the tag ${filter.tag}`;
  if ("topic" in filter) return `follows ${filter.topic}`;
  if ("segment" in filter) return `is in the segment ${filter.segment}`;
  return "event" in filter ? `did ${describeEvent(filter)}` : describeField(filter);
}

import type { z } from "zod";
import { NARROWING_FIELDS } from "./null-fields.ts";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  datetime: "a time in UTC, such as 2027-01-05T09:00:00Z",
  date: "a date, such as 2027-01-05",
  email: "an e-mail address",
  url: "a URL",
};

const UNITS: Record<string, string> = { string: "character", array: "item" };

function bound(origin: string, relation: string, limit: number | bigint): string {
  const amount = `${relation} ${limit.toLocaleString("en")}`;
  const unit = UNITS[origin];
  return unit ? `must have ${amount} ${unit}${limit === 1 ? "" : "s"}` : `must be ${amount}`;
}

function oneOf(values: readonly unknown[]): string {
  return `must be ${values.length > 1 ? "one of " : ""}${values.join(", ")}`;
}

/** Our words for each issue that its schema has none for. They follow the field's name. */
export function issueMessage(issue: z.core.$ZodRawIssue): string {
  if (issue.input === null && issue.path?.some((name) => NARROWING_FIELDS.has(String(name)))) {
    return "must not be null, since leaving it out would reach more than you named";
  }
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? "of another type"}`;
    case "too_small":
      if (issue.origin in UNITS && issue.minimum === 1) return "must not be empty";
      return bound(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "too_big":
      return bound(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "not_multiple_of":
      return `must be a multiple of ${issue.divisor}`;
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_format":
      return `must be ${FORMATS[issue.format] ?? "in the form that /reference gives"}`;
    default:
      return "must have one of the forms that /reference gives";
  }
}

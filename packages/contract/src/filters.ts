import { z } from "zod";
import type { AttributeValue } from "./attributes.ts";
import type { Operator } from "./filter-fields.ts";
import { FORMS, operandsOf } from "./filter-forms.ts";
import { issueMessage } from "./issue-messages.ts";
import { LIMITS } from "./limits.ts";

export interface FieldCondition {
  field: string;
  op: Operator;
  value?: AttributeValue | AttributeValue[];
}

export interface EventCondition {
  event: string;
  within?: number;
  atLeast?: number;
}

export type Condition = { tag: string } | { topic: string } | FieldCondition | EventCondition;

export type Filter = { all: Filter[] } | { any: Filter[] } | { not: Filter } | { segment: string } | Condition;

/** A filter in which each segment has been replaced by its own filter. */
export type ExpandedFilter =
  { all: ExpandedFilter[] } | { any: ExpandedFilter[] } | { not: ExpandedFilter } | Condition;

type Path = PropertyKey[];

/** Reading stops at the first, so that a huge or deep input costs next to nothing. */
class Fault extends Error {
  constructor(
    readonly path: Path,
    message: string,
  ) {
    super(message);
  }
}

const FORM_NAMES = Object.keys(FORMS) as (keyof typeof FORMS)[];
const LONGEST_LIST = Math.max(LIMITS.filterConditions, LIMITS.filterValues);

function read<Schema extends z.ZodType>(schema: Schema, input: unknown, path: Path): z.output<Schema> {
  const result = schema.safeParse(input, { reportInput: true, error: issueMessage });
  if (result.success) return result.data;
  const issue = result.error.issues[0] as z.core.$ZodIssue;
  const place = [...path, ...issue.path];
  if (issue.code === "unrecognized_keys")
    throw new Fault([...place, issue.keys[0] as string], "does not belong here. Check its spelling, or join with all");
  throw new Fault(place, issue.input === undefined && issue.code !== "custom" ? "is required" : issue.message);
}

/** Zod checks every item of a list before its length. */
function withShortLists(node: object): object {
  const cut = (value: unknown): unknown => (Array.isArray(value) ? value.slice(0, LONGEST_LIST + 1) : value);
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, cut(value)]));
}

function withOperand({ field, op, value }: FieldCondition, path: Path): FieldCondition {
  const operands = operandsOf(field) ?? {};
  const schema = operands[op];
  if (!schema) throw new Fault([...path, "op"], `must be one of ${Object.keys(operands).join(", ")} for ${field}`);
  if (value === undefined && op !== "exists") throw new Fault([...path, "value"], "is required");
  const operand = read(schema, value, [...path, "value"]) as FieldCondition["value"];
  return operand === undefined ? { field, op } : { field, op, value: operand };
}

function readFilter(whole: unknown): Filter {
  let conditions = 0;

  function visit(input: unknown, path: Path, level: number): Filter {
    if (level > LIMITS.filterLevels) throw new Fault(path, `is more than ${LIMITS.filterLevels} levels deep`);
    const isObject = typeof input === "object" && input !== null;
    const form = isObject && FORM_NAMES.find((name) => Object.hasOwn(input, name));
    if (!form) throw new Fault(path, `must be an object with one of ${FORM_NAMES.join(", ")}`);
    const node = read(FORMS[form], withShortLists(input), path) as Filter;
    const inner = (list: Filter[]): Filter[] => list.map((each, at) => visit(each, [...path, form, at], level + 1));
    if ("all" in node) return { all: inner(node.all) };
    if ("any" in node) return { any: inner(node.any) };
    if ("not" in node) return { not: visit(node.not, [...path, form], level + 1) };
    if (++conditions > LIMITS.filterConditions)
      throw new Fault(path, `is one too many: a filter can have ${LIMITS.filterConditions} conditions`);
    return "field" in node ? withOperand(node, path) : node;
  }

  const filter = visit(whole, [], 1);
  if (new Blob([JSON.stringify(filter)]).size > LIMITS.filterBytes)
    throw new Fault([], `must be at most ${LIMITS.filterBytes.toLocaleString("en")} bytes as JSON`);
  return filter;
}

/**
 * A recursive union would report every form that a wrong filter is not, and follow it to any depth. So it is read by
 * hand, and described one level deep.
 */
export const Filter = z
  .unknown()
  .check((context) => {
    const input = context.value;
    try {
      context.value = readFilter(input);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      context.issues.push({ code: "custom", input, path: error.path, message: error.message });
    }
  })
  .meta({
    description: `Who matches, by attributes, tags, topics, events and segments. Up to ${LIMITS.filterConditions} conditions in ${LIMITS.filterLevels} levels.`,
    anyOf: z.toJSONSchema(z.union(Object.values(FORMS)), { io: "input" }).anyOf,
  }) as unknown as z.ZodType<Filter, Filter>;

/** The segments that a filter names itself. */
export function segmentsIn(filter: Filter): string[] {
  if ("segment" in filter) return [filter.segment];
  if ("not" in filter) return segmentsIn(filter.not);
  const inner = "all" in filter ? filter.all : "any" in filter ? filter.any : [];
  return [...new Set(inner.flatMap(segmentsIn))];
}

import { z } from "zod";
import { AttributeName, AttributeValue, Country } from "./attributes.ts";
import { Instant, identifier, Locale, Name, nonEmptyListOf, TimeZone } from "./fields.ts";
import { attributeOf, type BuiltInField, OPERATORS, type Operator, TEXT_FIELDS, TIME_FIELDS } from "./filter-fields.ts";
import { LIMITS } from "./limits.ts";
import { PUSH_SERVICES } from "./subscriptions.ts";

/** The schema of `value`, for each operator that a field takes. */
type Operands = Partial<Record<Operator, z.ZodType>>;

const CENTURY = 100 * 366 * 86_400;
const Seconds = z.int().min(1).max(CENTURY);
const NoValue = z.undefined("must be left out, since exists takes no value. For the opposite, use not");
const Part = identifier(LIMITS.attributeLength);

const ordered = (value: z.ZodType): Operands => ({ lt: value, lte: value, gt: value, gte: value });

function equatable(value: z.ZodType): Operands {
  return { eq: value, ne: value, in: nonEmptyListOf(value, LIMITS.filterValues), exists: NoValue };
}

/** A date alone is its midnight in UTC. */
const Moment = z.preprocess((value) => (z.iso.date().safeParse(value).success ? `${value}T00:00Z` : value), Instant);
const OF_TIME: Operands = { eq: Moment, ne: Moment, ...ordered(Moment), exists: NoValue, within: Seconds };

const OF_ATTRIBUTE: Operands = {
  ...equatable(AttributeValue),
  ...ordered(AttributeValue.refine((value) => typeof value !== "boolean", "must be a number or text")),
  contains: Part,
  within: Seconds,
};

const BUILT_IN: Record<BuiltInField, Operands> = {
  country: { ...equatable(Country), contains: Part },
  locale: { ...equatable(Locale), contains: Part },
  timezone: { ...equatable(TimeZone), contains: Part },
  service: { ...equatable(z.enum(PUSH_SERVICES)), contains: Part },
  subscribedAt: OF_TIME,
  lastSeenAt: OF_TIME,
  lastClickedAt: OF_TIME,
  pausedUntil: OF_TIME,
};

/** Undefined where there is no such field. */
export function operandsOf(field: string): Operands | undefined {
  if (Object.hasOwn(BUILT_IN, field)) return BUILT_IN[field as BuiltInField];
  return AttributeName.safeParse(attributeOf(field)?.name).success ? OF_ATTRIBUTE : undefined;
}

const FIELD_NAMES = `user.NAME, device.NAME, ${[...TEXT_FIELDS, ...TIME_FIELDS].join(", ")}`;

const Inner = z.looseObject({}).meta({ description: "Another filter." });
const Group = nonEmptyListOf(Inner, LIMITS.filterConditions);

/** One level of a filter, under the key that tells its form. */
export const FORMS = {
  all: z.strictObject({ all: Group }),
  any: z.strictObject({ any: Group }),
  not: z.strictObject({ not: Inner }),
  tag: z.strictObject({ tag: Name }),
  topic: z.strictObject({ topic: Name }),
  segment: z.strictObject({ segment: Name }),
  field: z.strictObject({
    field: z
      .string()
      .refine(operandsOf, `must be one of ${FIELD_NAMES}`)
      .meta({ description: `One of ${FIELD_NAMES}.` }),
    op: z.enum(OPERATORS),
    value: z
      .unknown()
      .optional()
      .meta({ description: "A list for `in`, seconds back from now for `within`, and none for `exists`." }),
  }),
  event: z.strictObject({
    event: Name,
    within: Seconds.optional().meta({ description: "Seconds back from now. Default: as long as events are kept." }),
    atLeast: z.int().min(1).max(LIMITS.filterEventCount).optional().meta({ description: "Default: 1." }),
  }),
};

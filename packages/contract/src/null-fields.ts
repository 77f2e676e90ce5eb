import { z } from "zod";

/**
 * Leaving one of these out widens a request, often to everyone. A caller whose lookup found nothing
 * must get an error and no broadcast, so null is refused for them and for all that they hold.
 */
export const NARROWING_FIELDS: ReadonlySet<string> = new Set([
  "endpoint",
  "to",
  "userIds",
  "subscriptionIds",
  "exceptUserIds",
  "onlyLocales",
  "segment",
  "where",
  "unless",
  "notificationId",
  "resource",
  "upTo",
]);

const verdicts = new WeakMap<z.ZodType, boolean>();

function isOptionalAndNotNullable(field: z.ZodType): boolean {
  const verdict = verdicts.get(field) ?? (field.safeParse(undefined).success && !field.safeParse(null).success);
  verdicts.set(field, verdict);
  return verdict;
}

function couldDescribe(schema: z.core.$ZodType, value: object): boolean {
  if (Array.isArray(value)) return schema instanceof z.ZodArray;
  return schema instanceof z.ZodObject && Object.keys(value).every((name) => Object.hasOwn(schema.shape, name));
}

/** Go, PHP and Rails write an unset field as null. This leaves out each one that null cannot clear. */
export function dropNullFields(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (schema instanceof z.ZodPipe) return dropNullFields(schema.in, value);
  if (schema instanceof z.ZodUnion) {
    const option = schema.options.find((each) => couldDescribe(each, value));
    return dropNullFields(option, value);
  }
  if (Array.isArray(value) && schema instanceof z.ZodArray) {
    return value.map((item) => dropNullFields(schema.element, item));
  }
  if (isWrapper(schema)) return dropNullFields(schema.unwrap(), value);
  if (Array.isArray(value)) return value;
  if (schema instanceof z.ZodRecord) {
    const entries = Object.entries(value).map(([key, item]) => [key, dropNullFields(schema.valueType, item)]);
    return Object.fromEntries(entries);
  }
  return schema instanceof z.ZodObject ? dropFromObject(schema, value) : value;
}

export function isWrapper(schema: unknown): schema is z.ZodOptional | z.ZodNullable | z.ZodDefault | z.ZodLazy {
  return [z.ZodOptional, z.ZodNullable, z.ZodDefault, z.ZodLazy].some((kind) => schema instanceof kind);
}

function dropFromObject({ shape }: z.ZodObject, value: object): object {
  const kept: Record<string, unknown> = { ...value };
  for (const [name, field] of Object.entries(shape)) {
    if (kept[name] === undefined || NARROWING_FIELDS.has(name)) continue;
    if (kept[name] === null && isOptionalAndNotNullable(field)) delete kept[name];
    else kept[name] = dropNullFields(field, kept[name]);
  }
  return kept;
}

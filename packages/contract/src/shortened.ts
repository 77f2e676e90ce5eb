import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { isWrapper } from "./null-fields.ts";

type Path = (string | number)[];

const MOST_KEYS = Math.max(LIMITS.locales, LIMITS.categories);
/** For a list whose schema checks its length in a refinement. */
const MOST_ITEMS = 1000;

function mostItems(schema: z.ZodArray): number {
  for (const check of schema.def.checks ?? []) {
    const def = check._zod.def as { maximum?: number; length?: number };
    const most = def.maximum ?? def.length;
    if (most !== undefined) return most;
  }
  return MOST_ITEMS;
}

/**
 * A list or a map is copied, and may be checked item by item with an issue kept for each, before its size is looked at.
 * So one that is too long is cut to one over its limit, which is refused in the same words. `cut` has their paths.
 */
export function shortened(root: z.ZodType, input: unknown): { value: unknown; cut: Path[] } {
  const cut: Path[] = [];

  function first<Item>(items: Item[], most: number, path: Path): Item[] {
    if (items.length <= most + 1) return items;
    cut.push(path);
    return items.slice(0, most + 1);
  }

  function visit(schema: z.core.$ZodType | undefined, value: unknown, path: Path): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (isWrapper(schema)) return visit(schema.unwrap(), value, path);
    if (schema instanceof z.ZodPipe) return visit(schema.out, visit(schema.in, value, path), path);
    if (Array.isArray(value)) {
      if (!(schema instanceof z.ZodArray)) return value;
      return first(value, mostItems(schema), path).map((item, index) => visit(schema.element, item, [...path, index]));
    }
    const withKeys = (keys: string[], schemaOf: (key: string) => z.core.$ZodType | undefined): object =>
      Object.fromEntries(keys.map((key) => [key, visit(schemaOf(key), value[key as never], [...path, key])]));
    if (schema instanceof z.ZodRecord)
      return withKeys(first(Object.keys(value), MOST_KEYS, path), () => schema.valueType);
    if (!(schema instanceof z.ZodObject)) return value;
    const isField = (key: string): boolean => Object.hasOwn(schema.shape, key);
    const keys = Object.keys(value);
    const others = keys.filter((key) => !isField(key));
    const kept = schema.def.catchall instanceof z.ZodNever ? first(others, MOST_KEYS, path) : others;
    return withKeys([...keys.filter(isField), ...kept], (key) => (isField(key) ? schema.shape[key] : undefined));
  }

  return { value: visit(root, input, []), cut };
}

import fc from "fast-check";

/** What tends to break a parser, a query, a header or a page. */
const HOSTILE: unknown[] = [
  ...[null, true, 0, -1, 1.5, 2 ** 53, 1e308, [], {}, [[]], [null], { "": "" }, JSON.parse('{"__proto__":{"a":1}}')],
  ...["", " ", "\u0000", "\ud800", "\r\nX: y", "%", "%00", "\\", "..", "*", "_", "'; DROP TABLE apps; --", '"', "$.a"],
  ...["__proto__", "constructor", "toString", "<script>", "=1+1", "😀", "a".repeat(5000), "NaN", "-0", "1e3"],
  ...["0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "9999-12-31T23:59", "https://", "https://[", "sub_-1"],
];

const hostile = fc.constantFrom(...HOSTILE);
export const hostileText = hostile.filter((value) => typeof value === "string") as fc.Arbitrary<string>;

/**
 * Values for a JSON Schema of the OpenAPI document. `known` has good values by field name, for what a schema cannot say
 * (a time zone, a point on the curve), so that requests get past validation often enough to reach the database.
 */
export function valuesOf(document, known: Record<string, unknown[]>) {
  function value(schema, name: string): fc.Arbitrary<unknown> {
    if (schema.$ref) return value(document.components.schemas[schema.$ref.split("/").at(-1)], name);
    if (name in known && schema.anyOf?.every(({ type }) => type === "object")) return fc.constantFrom(...known[name]);
    const options =
      schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ ...schema, type })));
    if (options) return fc.oneof(...options.map((option) => value(option, name)));
    if (schema.type === "null") return fc.constant(null);
    if (schema.enum || "const" in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    if (schema.type === "array") {
      const [minLength, maxLength] = [schema.minItems ?? 0, Math.min(schema.maxItems ?? 3, 3)];
      return fc.array(value(schema.items, name), { minLength, maxLength });
    }
    if (name in known) return fc.constantFrom(...known[name]);
    if (schema.type === "object") return object(schema, name);
    if (schema.type === "boolean") return fc.boolean();
    if (schema.type === "integer" || schema.type === "number")
      return fc.integer({ min: Math.max(schema.minimum ?? 0, 0), max: Math.min(schema.maximum ?? 9, 2 ** 31 - 1) });
    if (schema.type === "string")
      return fc.oneof(fc.constantFrom("a", "b"), fc.string({ unit: "grapheme", minLength: 1, maxLength: 20 }));
    return fc.jsonValue({ maxDepth: 2 });
  }

  function object({ properties, required: always = [], else: unless, additionalProperties }, name: string) {
    const required = [...always, ...(unless?.required ?? [])];
    if (!properties)
      return fc.dictionary(value({ type: "string" }, `${name} key`), value(additionalProperties ?? {}, ""), {
        maxKeys: 2,
      });
    const fields = Object.entries(properties).map(([field, schema]) => [field, value(schema, field)]);
    const optional = Object.keys(properties).filter((field) => !required.includes(field));
    // Few optional fields at a time, since many of them exclude each other.
    return fc
      .tuple(fc.record(Object.fromEntries(fields)), fc.subarray(optional, { maxLength: Math.min(optional.length, 4) }))
      .map(([all, chosen]) => Object.fromEntries([...required, ...chosen].map((field) => [field, all[field]])));
  }
  return value;
}

function placesIn(value: unknown, path: string[] = []): string[][] {
  const inner = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [path, ...inner.flatMap(([key, child]) => placesIn(child, [...path, key]))];
}

function replaced(value, [key, ...rest]: string[], replacement: unknown): unknown {
  if (key === undefined) return replacement;
  const child = replaced(value[key], rest, replacement);
  return Array.isArray(value) ? value.with(Number(key), child) : { ...value, [key]: child };
}

/** The same values, each with one part left out or swapped for something hostile, or cut short as text. */
export function spoiled(values: fc.Arbitrary<unknown>): fc.Arbitrary<unknown> {
  return fc
    .tuple(values, fc.nat(), fc.option(hostile, { nil: undefined }), fc.nat(9))
    .map(([value, pick, bad, roll]) => {
      const places = placesIn(value);
      const text = JSON.stringify(value);
      return roll === 5 ? text.slice(0, pick % text.length) : replaced(value, places[pick % places.length], bad);
    });
}

import { execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OPERATORS } from "@shirase/contract/filter-fields";
import { jsonSchemaOptions } from "@shirase/contract/json-schema";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { z } from "zod";
import * as shapes from "./src/shapes.ts";

const DIST = join(import.meta.dirname, "dist");

/** Its JSON Schema is one level deep. */
const FILTER = `export type Filter =
  | { all: Filter[] }
  | { any: Filter[] }
  | { not: Filter }
  | { tag: string }
  | { topic: string }
  | { segment: string }
  | { event: string; within?: number; atLeast?: number }
  | {
      field: string;
      op: ${OPERATORS.map((op) => `"${op}"`).join(" | ")};
      value?: string | number | boolean | (string | number | boolean)[];
    };
`;

const STEPS = `export type Steps = (
  | { wait: number }
  | { send: StepPayload }
  | { if: Filter; then: Steps; else?: Steps }
  | { waitFor: string; timeout: number; then?: Steps; else?: Steps }
)[];
`;

async function declare(name: string, shape: z.ZodType): Promise<string> {
  if (shape === shapes.Filter) return FILTER;
  if (shape === shapes.Steps) return STEPS;
  const { override } = jsonSchemaOptions("output");
  const schema = z.toJSONSchema(shape, {
    override(field) {
      override?.(field);
      // The generator would take "any JSON" with a description for an object.
      const { type, anyOf } = field.jsonSchema;
      if (!type && !anyOf) field.jsonSchema.tsType = "unknown";
      if (Object.is(field.zodSchema, shapes.Filter)) field.jsonSchema.tsType = "Filter";
      if (Object.is(field.zodSchema, shapes.Steps)) field.jsonSchema.tsType = "Steps";
    },
  });
  return compile(schema as JSONSchema, name, {
    bannerComment: "",
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
  });
}

rmSync(DIST, { recursive: true, force: true });
execSync("tsc --noEmit false", { cwd: import.meta.dirname, stdio: "inherit" });

// What tsc wrote for these points at the contract and at zod, which a user of the package has not installed.
const declarations = await Promise.all(Object.entries(shapes).map(([name, shape]) => declare(name, shape)));
writeFileSync(join(DIST, "shapes.d.ts"), declarations.join("\n"));
rmSync(join(DIST, "shapes.js"));

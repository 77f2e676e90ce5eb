import { Filter } from "@shirase/contract/filters";
import { Steps } from "@shirase/contract/journeys";
import { jsonSchemaOptions } from "@shirase/contract/json-schema";
import { compile } from "json-schema-to-typescript";
import { z } from "zod";
import { pathsOf } from "../src/http/route.ts";
import { ROUTES } from "../src/route-table.ts";

// Prints the types of the dashboard's API calls. Git ignores the file that they go to, and each
// `npm run check` writes it anew, so it cannot fall behind the routes.

const requests: Record<string, z.ZodType> = {};
const responses: Record<string, z.ZodType> = {};

for (const route of ROUTES.filter(({ access }) => access.kind !== "user")) {
  const { method, query, headers, body, response } = route;
  // A member reaches an app's routes by the path that names the app, which is the last.
  const name = `${method} ${pathsOf(route).at(-1)}`;
  const parts = Object.entries({ query, headers, body }).flatMap(([part, schema]) =>
    schema ? [[part, schema.safeParse({}).success ? schema.optional() : schema]] : [],
  );
  requests[name] = z.strictObject(Object.fromEntries(parts));
  if (response) responses[name] = response;
}

function toJsonSchema(schemas: Record<string, z.ZodType>, io: "input" | "output"): object {
  return z.toJSONSchema(z.strictObject(schemas), {
    io,
    target: "draft-7",
    unrepresentable: "any",
    override(context) {
      jsonSchemaOptions(io).override?.(context);
      if (context.zodSchema instanceof z.ZodUnknown) context.jsonSchema.tsType = "unknown";
      if (Object.is(context.zodSchema, Filter))
        context.jsonSchema.tsType = 'import("@shirase/contract/filters").Filter';
      if (Object.is(context.zodSchema, Steps))
        context.jsonSchema.tsType = 'import("@shirase/contract/journeys").Step[]';
    },
  });
}

const options = { additionalProperties: false, ignoreMinAndMaxItems: true, format: false, bannerComment: "" };
console.log(
  `// Written by npm run api-types.
export namespace Input { ${await compile(toJsonSchema(requests, "input"), "Routes", options)} }
export namespace Output { ${await compile(toJsonSchema(responses, "output"), "Routes", options)} }
`,
);

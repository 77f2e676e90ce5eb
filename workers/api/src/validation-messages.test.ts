import { parse } from "@shirase/contract/parse";
import { SubscriptionImportRow } from "@shirase/contract/subscriptions";
import { UserImportRow } from "@shirase/contract/users";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";
import { toJsonSchema } from "./openapi/schemas.ts";
import { ROUTES } from "./route-table.ts";

const WRONG = [null, true, -1, 1.5, 2 ** 60, "", "?", "a".repeat(5000), [], {}];
const ZOD = "in zod's words";

/** Each wrong value, in each place that the schema describes. */
function* wrongInputs(schema, depth = 0) {
  yield* WRONG;
  if (typeof schema !== "object" || depth > 6) return;
  for (const option of schema.anyOf ?? schema.oneOf ?? []) yield* wrongInputs(option, depth + 1);
  if (schema.items) for (const item of wrongInputs(schema.items, depth + 1)) yield [item];
  for (const [name, field] of Object.entries(schema.properties ?? { ja: schema.additionalProperties })) {
    if (field) for (const value of wrongInputs(field, depth + 1)) yield { [name]: value };
  }
}

test("no route refuses any input in zod's words", () => {
  const { localeError } = z.config();
  z.config({ localeError: () => ZOD });
  onTestFinished(() => void z.config({ localeError }));
  expect(z.string().safeParse(1).error.issues[0].message).toBe(ZOD);

  const schemas = ROUTES.flatMap(({ params, query, headers, body }) => [params, query, headers, body]);
  const messages = new Set<string>();
  for (const schema of new Set([...schemas.filter(Boolean), SubscriptionImportRow, UserImportRow])) {
    for (const input of wrongInputs(toJsonSchema(schema, "input"))) {
      try {
        parse(schema, input);
      } catch (error) {
        for (const { path, message } of error.details.issues) messages.add(`${path}: ${message}`);
      }
    }
  }
  expect(messages.size).toBeGreaterThan(300);
  expect([...messages].filter((message) => message.includes(ZOD))).toEqual([]);
});

test("a message says what the field must be", async () => {
  const app = await (await createWorld()).tenant();
  const errorOf = async (fields) => (await app.api("POST", "/notify", { ...HELLO, ...fields })).body.error;
  expect(await errorOf({ ttl: 0 })).toBe("ttl: must be at least 1");
  expect(await errorOf({ ttl: 3e6 })).toBe("ttl: must be at most 2,419,200");
  expect(await errorOf({ ttl: 1.5 })).toBe("ttl: must be a whole number");
  expect(await errorOf({ inbox: "yes" })).toBe("inbox: must be true or false");
  expect(await errorOf({ urgency: "now" })).toBe("urgency: must be one of very-low, low, normal, high");
  expect(await errorOf({ to: { topics: null } })).toMatch(/^to.topics: must not be null, since/);
  expect((await app.api("GET", "/users?limit=ten")).body.error).toBe("limit: must be a number");
});

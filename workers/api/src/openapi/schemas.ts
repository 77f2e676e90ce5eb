import * as accounts from "@shirase/contract/accounts";
import * as apps from "@shirase/contract/apps";
import * as attributes from "@shirase/contract/attributes";
import * as errors from "@shirase/contract/error-answer";
import * as events from "@shirase/contract/events";
import * as exported from "@shirase/contract/exports";
import { listOf } from "@shirase/contract/fields";
import * as imports from "@shirase/contract/imports";
import * as inbox from "@shirase/contract/inbox";
import * as journeys from "@shirase/contract/journeys";
import { jsonSchemaOptions } from "@shirase/contract/json-schema";
import * as labels from "@shirase/contract/labels";
import { LIMITS } from "@shirase/contract/limits";
import * as notifications from "@shirase/contract/notifications";
import * as notify from "@shirase/contract/notify";
import { NARROWING_FIELDS } from "@shirase/contract/null-fields";
import * as reminders from "@shirase/contract/reminders";
import * as reports from "@shirase/contract/reports";
import * as segments from "@shirase/contract/segments";
import * as stats from "@shirase/contract/stats";
import * as subscriptions from "@shirase/contract/subscriptions";
import * as users from "@shirase/contract/users";
import * as vapidKeys from "@shirase/contract/vapid-keys";
import * as webhooks from "@shirase/contract/webhooks";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;
type Direction = "input" | "output";

const SCHEMA_PREFIX = "#/components/schemas/";

/** Tells such a null from one that clears a field. */
const LEFT_OUT: JsonSchema = { type: "null", title: "Left out" };

const MODULES = [
  accounts,
  apps,
  attributes,
  errors,
  events,
  exported,
  imports,
  inbox,
  labels,
  notifications,
  notify,
  reminders,
  segments,
  journeys,
  reports,
  stats,
  subscriptions,
  users,
  vapidKeys,
  webhooks,
];
const NAMES = new Map<unknown, string>(
  MODULES.flatMap((module) => Object.entries(module).map(([name, schema]) => [schema, name] as const)),
);

const rows = (row: z.ZodType): z.ZodType =>
  listOf(row, LIMITS.importRows).meta({
    description: "A row at fault is listed in `rejected`, and the rest are stored.",
  });

/** An import checks its rows one by one, so the schema of its body does not know them. */
const WITH_ROWS = new Map<z.ZodType, z.ZodType>([
  [
    subscriptions.SubscriptionImport,
    subscriptions.SubscriptionImport.extend({ subscriptions: rows(subscriptions.SubscriptionImportRow) }),
  ],
  [users.UserImport, users.UserImport.extend({ users: rows(users.UserImportRow) })],
]);

export function toJsonSchema(schema: z.ZodType, direction: Direction): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(WITH_ROWS.get(schema) ?? schema, jsonSchemaOptions(direction));
  return rest;
}

function takesNull({ type, anyOf, oneOf }: JsonSchema): boolean {
  return (anyOf ?? oneOf)?.some(takesNull) ?? (type === undefined || [type].flat().includes("null"));
}

/** Shows what `dropNullFields` does to a request body. */
function withNullFields(schema: JsonSchema): JsonSchema {
  const shown = { ...schema };
  for (const key of ["items", "additionalProperties"] as const) {
    if (typeof schema[key] === "object") shown[key] = withNullFields(schema[key] as JsonSchema);
  }
  for (const key of ["anyOf", "oneOf"] as const) shown[key] &&= schema[key]?.map(withNullFields);
  const fields = Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => {
    if (NARROWING_FIELDS.has(name)) return [name, field];
    if (schema.required?.includes(name) || takesNull(field)) return [name, withNullFields(field)];
    const { description, ...value } = withNullFields(field);
    return [name, { description, anyOf: [value, LEFT_OUT] }];
  });
  shown.properties &&= Object.fromEntries(fields);
  return shown;
}

/** The document's named schemas. Each takes the name that the contract exports it under. */
export class Schemas {
  readonly named: Record<string, JsonSchema> = {};

  use(schema: z.ZodType, direction: Direction): JsonSchema {
    const name = NAMES.get(schema);
    if (!name) return this.write(schema, direction);
    this.named[name] ??= this.write(schema, direction);
    return { $ref: SCHEMA_PREFIX + name };
  }

  private write(schema: z.ZodType, direction: Direction): JsonSchema {
    const written = toJsonSchema(schema, direction);
    if (direction === "input") return withNullFields(written);
    const items = schema instanceof z.ZodObject ? schema.shape.data : undefined;
    if (items instanceof z.ZodArray && written.properties) {
      written.properties.data = { type: "array", items: this.use(items.element as z.ZodType, direction) };
    }
    return written;
  }
}

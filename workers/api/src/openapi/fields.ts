import { html } from "hono/html";
import { OPENAPI } from "./document.ts";
import { type JsonSchema, LEFT_OUT, SCHEMA_PREFIX } from "./schemas.ts";

export type Html = ReturnType<typeof html>;

export interface Field {
  name: string;
  required: boolean;
  schema: JsonSchema;
}

/** Text in which backticks mark code. */
export function prose(text = ""): Html {
  return html`${text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`;
}

/** Follows a reference, and takes the null out of a choice. */
function plain(given: JsonSchema): JsonSchema & { nullable?: boolean } {
  const { anyOf, ...schema } = OPENAPI.components.schemas[given.$ref?.replace(SCHEMA_PREFIX, "") ?? ""] ?? given;
  const [first, second] = anyOf ?? [];
  if (!first || second?.type !== "null") return { ...schema, anyOf };
  return { ...plain(first), ...schema, nullable: second !== LEFT_OUT };
}

/** What a list or a map holds. */
function elementOf({ items, additionalProperties, properties }: JsonSchema): JsonSchema | undefined {
  const element = items ?? (properties ? undefined : additionalProperties);
  return typeof element === "object" ? plain(element as JsonSchema) : undefined;
}

function typeOf(schema: JsonSchema): string {
  const element = elementOf(schema);
  if (element) return `${schema.items ? "list" : "map"} of ${typeOf(element)}`;
  return schema.anyOf?.map(typeOf).join(" or ") ?? schema.format ?? [schema.type ?? "any JSON"].flat().join(" or ");
}

function boundsOf(schema: JsonSchema): string {
  const number = (value: number): string => value.toLocaleString("en");
  const values = schema.enum ?? elementOf(schema)?.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const bounds = [
    values && `Values: ${values.map((value) => `\`${value}\``).join(", ")}.`,
    schema.maximum && `From ${number(schema.minimum ?? 0)} to ${number(schema.maximum)}.`,
    schema.maxLength && `Up to ${number(schema.maxLength)} characters.`,
    schema.maxItems && `Up to ${number(schema.maxItems)}.`,
    schema.default !== undefined && `Default: ${schema.default}.`,
  ];
  return bounds.filter(Boolean).join(" ");
}

export function fieldsOf(given: JsonSchema): Field[] {
  const schema = plain(given);
  const element = elementOf(schema);
  if (element) return fieldsOf(element);
  return Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => ({
    name,
    required: schema.required?.includes(name) ?? false,
    schema: field,
  }));
}

/** In a request the required fields are marked, and in an answer the optional ones. */
export function fieldList(fields: Field[], marked: "required" | "optional"): Html | "" {
  if (fields.length === 0) return "";
  const items = fields.map(({ name, required, schema: given }) => {
    const schema = plain(given);
    const mark = required === (marked === "required") ? html` <span class="${marked}">${marked}</span>` : "";
    const type = typeOf(schema) + (schema.nullable ? " or null" : "");
    const note = `${schema.description ?? ""} ${boundsOf(schema)}`.trim();
    return html`<li><b>${name}</b> <span class="type">${type}</span>${mark}${note && html`<p>${prose(note)}</p>`}${fieldList(fieldsOf(schema), marked)}</li>`;
  });
  return html`<ul class="fields">${items}</ul>`;
}

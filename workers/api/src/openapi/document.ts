import { ErrorAnswer } from "@shirase/contract/error-answer";
import { ERROR_STATUS } from "@shirase/contract/errors";
import { UserId } from "@shirase/contract/fields";
import { Health } from "@shirase/contract/stats";
import { WebhookMessage } from "@shirase/contract/webhooks";
import { z } from "zod";
import { version } from "../../package.json";
import type { Route, Spec } from "../http/route.ts";
import { ROUTES } from "../route-table.ts";
import { type JsonSchema, Schemas, toJsonSchema } from "./schemas.ts";
import { INTRODUCTION, REFUSALS, type Requirement, SECURITY_SCHEMES, SUCCESSES, TAGS } from "./wording.ts";

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

export interface Message {
  $ref?: string;
  description?: string;
  required?: boolean;
  headers?: object;
  content?: { "application/json": { schema: JsonSchema } };
}

export interface Operation {
  operationId: string;
  summary: string;
  description: string;
  tags: string[];
  security: Requirement[];
  parameters: Parameter[];
  requestBody?: Message;
  responses: Record<string, Message>;
}

export interface OpenApi {
  openapi: "3.1.0";
  info: { title: string; version: string; description: string; license: object };
  tags: { name: string; description: string }[];
  paths: Record<string, Record<string, Operation>>;
  webhooks: object;
  components: {
    securitySchemes: Record<string, { description: string }>;
    responses: Record<string, Message>;
    schemas: Record<string, JsonSchema>;
  };
}

type Callers = Pick<Operation, "security" | "description">;

const ANYONE: Callers = { security: [], description: "Needs no credentials." };
const json = (schema: JsonSchema): Message["content"] => ({ "application/json": { schema } });

function callersOf({ id, path, access: { kind, scope = "full" } }: Route): Callers {
  if (id === "setUpOperator") return { security: [{ setupToken: [] }], description: "Needs a set-up token." };
  if (kind === "open") return ANYONE;
  if (kind === "member") return { security: [{ login: [] }], description: "Needs a login." };
  if (kind === "user") {
    return { security: [{ apiKey: [scope], userToken: [] }], description: "Needs the public key and a user token." };
  }
  const key = `Needs a key with the scope \`${scope}\``;
  return path.startsWith("/apps/")
    ? { security: [{ apiKey: [scope] }, { login: [] }], description: `${key}, or a login.` }
    : { security: [{ apiKey: [scope] }], description: `${key}.` };
}

function parametersOf(place: Parameter["in"], fields: z.ZodObject | undefined): Parameter[] {
  if (!fields) return [];
  const { properties = {}, required = [] } = toJsonSchema(fields, "input");
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, { description, ...schema }]) => ({
    name: place === "header" ? name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()) : name,
    in: place,
    required: required.includes(name),
    description,
    // A user id can be a number in JSON only.
    schema: Array.isArray(schema.type) ? { ...schema, type: "string" } : schema,
  }));
}

function pathFields({ path, params }: Spec): z.ZodObject {
  const names = [...path.matchAll(/(?<=:)\w+/g)].map(([name]) => name);
  const schemaOf = (name: string): z.ZodType => params?.shape[name] ?? (name === "userId" ? UserId : z.string());
  return z.object(Object.fromEntries(names.map((name) => [name, schemaOf(name)])));
}

function suspensionNote({ whileSuspended }: Spec): string {
  if (!whileSuspended) return "";
  return ` A suspended team can still call it${whileSuspended === true ? "" : ", but only to stop something"}.`;
}

function operationOf(spec: Spec, callers: Callers, schemas: Schemas): Operation {
  const { body, response } = spec;
  const successes = response ? (spec.statuses ?? [200 as const]) : [204 as const];
  const refusals = Object.entries(REFUSALS).filter(
    ([status]) => spec.method !== "GET" || !["413", "507"].includes(status),
  );
  return {
    operationId: spec.id,
    summary: spec.summary,
    ...callers,
    description: callers.description + suspensionNote(spec),
    tags: TAGS.filter(({ paths }) => paths.test(spec.path))
      .slice(0, 1)
      .map(({ name }) => name),
    parameters: [
      ...parametersOf("path", pathFields(spec)),
      ...parametersOf("query", spec.query),
      ...parametersOf("header", spec.headers),
    ],
    requestBody: body && { required: !body.safeParse({}).success, content: json(schemas.use(body, "input")) },
    responses: Object.fromEntries([
      ...successes.map((status) => [
        status,
        { description: SUCCESSES[status], content: response && json(schemas.use(response, "output")) },
      ]),
      ...refusals.map(([status, { name }]) => [status, { $ref: `#/components/responses/${name}` }]),
    ]),
  };
}

function refusalsOf(schemas: Schemas): Record<string, Message> {
  const retryAfter = { "Retry-After": { description: "Seconds to wait.", schema: { type: "integer" } } };
  return Object.fromEntries(
    Object.entries(REFUSALS).map(([status, { name, description }]) => {
      const codes = Object.entries(ERROR_STATUS).flatMap(([code, its]) => (`${its}` === status ? `\`${code}\`` : []));
      const headers = status === "429" ? retryAfter : undefined;
      const content = json(schemas.use(ErrorAnswer, "output"));
      return [name, { description: `${description} Codes: ${codes.join(", ")}.`, headers, content }];
    }),
  );
}

function webhookEvent(): object {
  const headers = z.object({
    "webhook-id": z.string().meta({ description: "The same on every attempt." }),
    "webhook-timestamp": z.string(),
    "webhook-signature": z.string(),
  });
  const event = z.object({
    type: WebhookMessage.shape.type,
    timestamp: z.iso.datetime(),
    data: z.looseObject({ appId: z.string() }),
  });
  return {
    operationId: "receiveEvent",
    summary: "An event, signed as Standard Webhooks",
    security: [],
    parameters: parametersOf("header", headers),
    requestBody: { required: true, content: json(toJsonSchema(event, "output")) },
    responses: { "2XX": { description: "Received. Any other answer is retried, but 410 disables the webhook." } },
  };
}

function describeApi(): OpenApi {
  const schemas = new Schemas();
  const paths: OpenApi["paths"] = {};
  for (const route of ROUTES) {
    const path = `/api/v1${route.path.replace(/:(\w+)/g, "{$1}")}`;
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route, callersOf(route), schemas) };
  }
  const summary = "See whether cron runs and the queues move";
  const health: Spec = { id: "getHealth", method: "GET", path: "/healthz", summary, response: Health };
  paths[health.path] = { get: operationOf(health, ANYONE, schemas) };

  return {
    openapi: "3.1.0",
    info: { title: "Shirase API", version, description: INTRODUCTION, license: { name: "MIT", identifier: "MIT" } },
    tags: TAGS.map(({ name, description }) => ({ name, description })),
    paths,
    webhooks: { event: { post: webhookEvent() } },
    components: { securitySchemes: SECURITY_SCHEMES, responses: refusalsOf(schemas), schemas: schemas.named },
  };
}

export const OPENAPI: OpenApi = describeApi();

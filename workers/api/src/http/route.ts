import type { Scope } from "@shirase/contract/apps";
import type { ShiraseError } from "@shirase/contract/errors";
import { PageQuery } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import type { Control } from "@shirase/core/platform/core";
import { z } from "zod";
import { readJson, refuseBody } from "./body.ts";
import type { ApiContext } from "./context.ts";

/** Who may call a route. `authorize` throws the refusal, or gives what the handler may know of the caller. */
export interface Access<Caller> {
  /** `app`: a key or a member. `user`: the public key and a user token. `member`: a login. `open`: anyone. */
  kind: "app" | "user" | "member" | "open";
  scope?: Scope;
  /** Whether pages on other origins may call it. */
  cors?: boolean;
  authorize(c: ApiContext): Promise<Caller>;
  /** Why the caller may only read, stop and delete for now, if that is so. */
  restriction?(caller: Caller): ShiraseError | undefined;
}

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;
type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

/** The one description of a route, from which come its validation, its types and its OpenAPI entry. */
export interface Spec {
  /** OpenAPI's operationId. */
  id: string;
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Under /api/v1. */
  path: string;
  summary: string;
  /** Schemas for those path parameters that are the caller's own text. Ids are simply looked up. */
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** Keyed by lower-case name. */
  headers?: z.ZodObject;
  body?: z.ZodType;
  maxBytes?: number;
  /** Without one, the route answers 204. */
  response?: z.ZodType;
  /** The first is the default, and a handler picks another with `c.status`. Default: 200. */
  statuses?: (200 | 201 | 202)[];
  /**
   * A suspended team can read, stop and delete, and start nothing, as can one whose database is nearly full.
   * So this is true by default for GET and DELETE only.
   * Where it depends on the request, give a schema of the bodies that only stop.
   */
  whileSuspended?: boolean | z.ZodType;
}

export type Input<S extends Spec, Caller> = Caller & {
  c: ApiContext;
  control: Control;
  params: Record<ParamNames<S["path"]>, string>;
  query: Parsed<S["query"]>;
  headers: Parsed<S["headers"]>;
  body: Parsed<S["body"]>;
};

export type Handler<S extends Spec, Caller> = (
  input: Input<S, Caller>,
) => Promise<S["response"] extends z.ZodType ? z.output<S["response"]> : unknown>;

export interface Route extends Spec {
  access: Access<object>;
  handle(c: ApiContext): Promise<Response>;
}

/** A mistyped filter must not quietly widen a list, nor `?dryRun=true` seem to work. */
function strictQuery({ query, response }: Spec): z.ZodObject {
  // A client pages through every list alike, even one that always fits a page.
  const isList = response instanceof z.ZodObject && "nextCursor" in response.shape;
  return z.strictObject(query?.shape ?? (isList ? PageQuery.shape : {}));
}

export function route<Caller extends object, const S extends Spec>(
  access: Access<Caller>,
  spec: S,
  handler: Handler<S, Caller>,
): Route {
  const query = strictQuery(spec);
  const { whileSuspended = spec.method === "GET" || spec.method === "DELETE" } = spec;

  async function handle(c: ApiContext): Promise<Response> {
    const caller = await access.authorize(c);
    const restriction = access.restriction?.(caller);
    const allowed = restriction ? whileSuspended : true;
    if (!allowed) throw restriction;
    const input = {
      ...caller,
      c,
      control: c.var.control,
      params: { ...c.req.param(), ...(spec.params && parse(spec.params, c.req.param(), "path")) },
      query: parse(query, c.req.query(), "query"),
      headers: spec.headers && parse(spec.headers, c.req.header(), "headers"),
      body: spec.body ? parse(spec.body, await readJson(c)) : await refuseBody(c),
    };
    if (allowed !== true && !allowed.safeParse(input.body).success) throw restriction;
    c.status(spec.statuses?.[0] ?? 200);
    const result: unknown = await handler(input as Input<S, Caller>);
    return spec.response ? c.json(result) : c.body(null, 204);
  }
  return { ...spec, access, handle };
}

/** Every path that a route answers on: an app's routes also answer under the app's id. */
export function pathsOf({ path, access }: Route): string[] {
  const ofApp = (access.kind === "app" || access.kind === "user") && !path.startsWith("/apps/");
  return ofApp ? [path, `/apps/:appId${path}`] : [path];
}

// If routes.gen.ts is missing or lacks a new route, run `npm run api-types`.
import type { Input, Output } from "./routes.gen.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** What a client's paths follow, under /api/v1. */
export type Base = "" | "/apps/:appId";

type Under<Route, Prefix extends string> = Route extends `${Prefix}${infer Path}` ? Path : never;

export type PathOf<B extends Base, M extends Method> = Under<keyof Input.Routes, `${M} ${B}`>;

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

type Params<Path> = [ParamNames<Path>] extends [never] ? unknown : { params: Record<ParamNames<Path>, string> };

type Parts<Route> = Route extends keyof Input.Routes
  ? { [Part in keyof Input.Routes[Route]]: Input.Routes[Route][Part] } & {
      [Part in Exclude<"query" | "headers" | "body", keyof Input.Routes[Route]>]?: never;
    }
  : never;

export type RequestOf<B extends Base, M extends Method, Path extends string> = Params<Path> & Parts<`${M} ${B}${Path}`>;

export type ResponseOf<
  B extends Base,
  M extends Method,
  Path extends string,
> = `${M} ${B}${Path}` extends infer Route extends keyof Output.Routes ? Output.Routes[Route] : undefined;

/** An argument that may be left out when nothing in it is required. */
export type Argument<Value> = Record<never, never> extends Value ? [request?: Value] : [request: Value];

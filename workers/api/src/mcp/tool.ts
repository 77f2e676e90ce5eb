import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { Scope } from "@shirase/contract/apps";
import { Key, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { parse } from "@shirase/contract/parse";
import { z } from "zod";

/** A route under /api/v1, called with the caller's own key. It throws the route's refusal. */
export type CallApi = (
  method: string,
  path: string,
  parts?: { query?: object; body?: object; headers?: Record<string, string> },
) => Promise<object>;

interface About<Input extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  /** Who is shown the tool. The route behind it decides who may use it. */
  scope: Scope;
  annotations: ToolAnnotations;
  input: Input;
}

export interface Tool extends About<z.ZodObject> {
  run(api: CallApi, args: unknown): Promise<object>;
}

export function tool<Input extends z.ZodObject>(
  about: About<Input>,
  run: (api: CallApi, args: z.output<Input>) => Promise<object>,
): Tool {
  return { ...about, run: (api, args) => run(api, parse(about.input, args, "arguments")) };
}

export const READS = { readOnlyHint: true, openWorldHint: false };

/** A URL drops `.` and `..` however they are escaped, which would lead to another route. */
export const Id = Key.refine((id) => id !== "." && id !== "..", "is not an id");
/** A model pays for every row, so a page is shorter than the API's. */
export const page = { ...PageQuery.shape, limit: z.int().min(1).max(LIMITS.pageSize).default(20) };

import { ShiraseError } from "@shirase/contract/errors";
import { dropNullFields } from "@shirase/contract/null-fields";
import { parse } from "@shirase/contract/parse";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import type { ApiContext } from "./context.ts";

export function limitBody(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError: () => {
      throw new ShiraseError(
        "PAYLOAD_TOO_LARGE",
        `The request body is over ${maxSize / 2 ** 20} MB. Split it over several requests.`,
      );
    },
  });
}

/** Reads JSON whatever the Content-Type says, since curl and sendBeacon label it otherwise. No body is `{}`. */
export async function readJson(c: ApiContext): Promise<unknown> {
  const text = await c.req.text();
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    const message = `is not valid JSON (${(error as SyntaxError).message})`;
    throw new ShiraseError("INVALID_INPUT", `The body ${message}.`, { issues: [{ path: "body", message }] });
  }
}

const NoFields = z.strictObject({}, "must be left out, since this route takes none");

/** Go writes an empty body as `null`, and PHP as `[]`. */
function isEmpty(body: unknown): boolean {
  return body === null || (Array.isArray(body) && body.length === 0);
}

/** For a route that takes no body. */
export async function refuseBody(c: ApiContext): Promise<undefined> {
  const body = await readJson(c);
  if (!isEmpty(body)) parse(NoFields, body);
}

/** For a route that was released with no body, whose callers may be sending an empty one. */
export function orEmpty<Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((body) => (isEmpty(body) ? {} : dropNullFields(schema, body)), schema);
}

import { ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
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

function badBody(message: string): ShiraseError {
  return new ShiraseError("INVALID_INPUT", `The body ${message}.`, { issues: [{ path: "body", message }] });
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

async function readText(c: ApiContext): Promise<string> {
  const bytes = await c.req.arrayBuffer();
  try {
    return utf8.decode(bytes);
  } catch {
    throw badBody("is not UTF-8. Convert it from the encoding that it is in, such as Latin-1 or Shift JIS");
  }
}

/** Two bytes of JSON can become an object of sixty, so they are counted before they are made. */
function refuseManyObjects(text: string): void {
  if (text.length <= 2 * LIMITS.requestObjects) return;
  let [objects, inString] = [0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "\\") index++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === "{" || character === "[")) objects++;
  }
  if (objects <= LIMITS.requestObjects) return;
  const most = LIMITS.requestObjects.toLocaleString("en");
  const message = `The request body has over ${most} objects and lists. Split it over several requests.`;
  throw new ShiraseError("PAYLOAD_TOO_LARGE", message);
}

/** Reads JSON whatever the Content-Type says, since curl and sendBeacon label it otherwise. No body is `{}`. */
export async function readJson(c: ApiContext): Promise<unknown> {
  const text = await readText(c);
  refuseManyObjects(text);
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw badBody(`is not valid JSON (${(error as SyntaxError).message})`);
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

import { ShiraseError } from "@shirase/contract/errors";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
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
    return text === "" ? {} : JSON.parse(text);
  } catch (error) {
    const message = `is not valid JSON (${(error as SyntaxError).message})`;
    throw new ShiraseError("INVALID_INPUT", `The body ${message}.`, { issues: [{ path: "body", message }] });
  }
}

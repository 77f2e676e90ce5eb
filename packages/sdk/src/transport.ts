import { attempt } from "./attempt.ts";
import type { Config } from "./config.ts";
import { ShiraseError } from "./error.ts";

export interface RequestOptions {
  /** Ends the call, and its retries, with the signal's reason. */
  signal?: AbortSignal;
}

export interface Call extends RequestOptions {
  query?: object;
  body?: unknown;
  userToken?: string;
  idempotencyKey?: string;
  /** Whether doing it twice is the same as doing it once. Default: all but a POST without an idempotency key. */
  repeatable?: boolean;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** `path` is under /api/v1. */
export type Transport = <Answer>(method: Method, path: string, call?: Call) => Promise<Answer>;

const FIRST_DELAY = 500;
const LONGEST_BACKOFF = 8000;
/** A longer `Retry-After` is the caller's to wait out. */
const LONGEST_WAIT = 60_000;

/** A path with each value as one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  const segments = values.map((value) => {
    // A URL drops `.` and `..` however they are escaped, which would lead to another route. It has no lone surrogates.
    if (!["string", "number"].includes(typeof value) || /^\.{0,2}$|\p{Cs}/u.test(value)) {
      throw new ShiraseError("INVALID_INPUT", `${JSON.stringify(value)} cannot be used as an id or a label.`);
    }
    return encodeURIComponent(value);
  });
  return String.raw(parts, ...segments);
}

function headersOf(apiKey: string, { body, userToken, idempotencyKey }: Call): Record<string, string> {
  const headers: Record<string, string> = { Authorization: `Bearer ${apiKey}` };
  if (body !== undefined) headers["Content-Type"] = "application/json";
  for (const [name, value] of Object.entries({ "Shirase-User": userToken, "Idempotency-Key": idempotencyKey })) {
    if (value === undefined) continue;
    if (!/^[\x20-\x7e]+$/.test(value)) {
      throw new ShiraseError(
        "INVALID_INPUT",
        `${name} is sent as a header, so it must be printable ASCII, and not empty.`,
      );
    }
    headers[name] = value;
  }
  return headers;
}

function toJson(body: unknown): string | undefined {
  try {
    return JSON.stringify(body);
  } catch (cause) {
    throw new ShiraseError("INVALID_INPUT", `The body cannot be written as JSON: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** Whether the server may or may not have done the work. */
function leavesDoubt({ code, status = 0 }: ShiraseError): boolean {
  return code === "NETWORK_ERROR" || code === "TIMEOUT" || status === 408 || (status >= 500 && code !== "STORAGE_FULL");
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
}

/** `target` is a path from the origin. */
export async function request<Answer>(
  config: Config,
  method: Method,
  target: string,
  call: Call = {},
): Promise<Answer> {
  const { signal, idempotencyKey, repeatable = method !== "POST" || idempotencyKey !== undefined } = call;
  const given = Object.entries(call.query ?? {}).filter(([, value]) => value !== undefined && value !== null);
  const search = given.length > 0 ? `?${new URLSearchParams(given)}` : "";
  const init = { method, signal, headers: headersOf(config.apiKey, call), body: toJson(call.body) };

  for (let retries = 0, inDoubt = false; ; retries++) {
    signal?.throwIfAborted();
    try {
      return (await attempt(config, target + search, init)) as Answer;
    } catch (error) {
      if (!(error instanceof ShiraseError)) throw error;
      // The attempt whose answer was lost has deleted it.
      if (inDoubt && method === "DELETE" && error.code === "NOT_FOUND") return undefined as Answer;
      inDoubt ||= leavesDoubt(error);

      // A rate limit refuses before any work is done. The monthly limit does not lift by waiting.
      const throttled = error.status === 429 && error.code !== "MONTHLY_LIMIT_EXCEEDED";
      const asked = (error.retryAfter ?? 0) * 1000;
      if (!(throttled || (repeatable && leavesDoubt(error))) || retries >= config.maxRetries || asked > LONGEST_WAIT) {
        throw Object.assign(error, idempotencyKey && { idempotencyKey });
      }
      const backoff = Math.min(FIRST_DELAY * 2 ** retries, LONGEST_BACKOFF);
      await sleep(asked + backoff * (0.5 + Math.random() / 2), signal);
    }
  }
}

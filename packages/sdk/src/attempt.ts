import type { Config } from "./config.ts";
import { ShiraseError } from "./error.ts";
import type { ErrorAnswer } from "./shapes.ts";

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** RFC 9110 §10.2.3: seconds, or a date. */
function secondsToWait(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^\d+$/.test(header) ? Number(header) : Math.ceil((Date.parse(header) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

function readAnswer(origin: string, { ok, status, headers }: Response, text: string): unknown {
  const body = parseJson(text);
  if (status === 204 || (ok && body !== undefined)) return body;

  const retryAfter = secondsToWait(headers.get("Retry-After"));
  const { error, code, requestId, issues, upgrade_url } = (body ?? {}) as Partial<ErrorAnswer>;
  if (error && code && requestId) {
    throw new ShiraseError(code, error, { status, requestId, issues, upgradeUrl: upgrade_url, retryAfter });
  }
  const location = headers.get("Location");
  const what = location ? `a redirect to ${location}` : `HTTP ${status} and no answer of Shirase's`;
  const advice = status >= 500 || status === 429 ? "Try again later." : "Check the URL.";
  throw new ShiraseError("UNEXPECTED_RESPONSE", `${origin} answered with ${what}. ${advice}`, { status, retryAfter });
}

/** One request, with the timeout covering its body too. Gives the answer's JSON. */
export async function attempt({ url, fetch, timeout }: Config, path: string, init: RequestInit): Promise<unknown> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeout);
  let response: Response;
  let text: string;
  try {
    const signal = init.signal ? AbortSignal.any([init.signal, deadline.signal]) : deadline.signal;
    // A followed redirect would turn a POST into a GET.
    response = await fetch(url + path, { ...init, signal, redirect: "manual" });
    text = await response.text();
  } catch (cause) {
    init.signal?.throwIfAborted();
    if (deadline.signal.aborted) throw new ShiraseError("TIMEOUT", `${url} did not answer within ${timeout} ms.`);
    // Node says only "fetch failed", and keeps the reason one level down.
    const { message, cause: inner } = cause as Error & { cause?: Error };
    throw new ShiraseError("NETWORK_ERROR", `${url} could not be reached (${inner?.message || message}).`, { cause });
  } finally {
    clearTimeout(timer);
  }
  return readAnswer(url, response, text);
}

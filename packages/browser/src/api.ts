import type { ErrorBody } from "@shirase/contract/errors";
import { ShiraseError } from "./error.ts";
import { sleep } from "./sleep.ts";

export interface App {
  url: string;
  key: string;
}

/** While its team moves to another database, a write is told to wait for 2 seconds, a few times at most. */
const LONGEST_WAIT = 2;
const WAITS = 4;

export async function request<Answer>(
  { url, key }: App,
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
  waits = WAITS,
): Promise<Answer> {
  let response: Response;
  let answer: Answer & ErrorBody;
  try {
    response = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20_000),
      // A logout is usually followed by a navigation, which would cancel it.
      keepalive: method !== "GET",
    });
    answer = response.status === 204 ? undefined : await response.json();
  } catch (cause) {
    throw new ShiraseError("NETWORK_ERROR", `No answer from ${url}: ${cause}`);
  }
  const wait = Number(response.headers.get("retry-after"));
  if (response.status === 429 && waits && wait && wait <= LONGEST_WAIT) {
    await sleep(wait * 1000);
    return request({ url, key }, method, path, body, headers, waits - 1);
  }
  if (!response.ok) throw new ShiraseError(answer.code, answer.error, answer.issues);
  return answer;
}

export function hasCode(error: unknown, code: ShiraseError["code"]): boolean {
  return (error as ShiraseError).code === code;
}

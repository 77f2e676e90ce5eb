import type { ErrorBody } from "@shirase/contract/errors";
import { ShiraseError } from "./error.ts";

export interface App {
  url: string;
  key: string;
}

export async function request<Answer>(
  { url, key }: App,
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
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
  if (!response.ok) throw new ShiraseError(answer.code, answer.error, answer.issues);
  return answer;
}

export function hasCode(error: unknown, code: ShiraseError["code"]): boolean {
  return (error as ShiraseError).code === code;
}

export interface Reply<Body = unknown> {
  status: number;
  headers: Headers;
  /** Parsed when it is JSON. */
  body: Body;
}

export async function call<Body = unknown>(
  method: string,
  url: string,
  headers: Record<string, string>,
  json?: unknown,
): Promise<Reply<Body>> {
  const response = await fetch(url, {
    method,
    headers: json === undefined ? headers : { ...headers, "Content-Type": "application/json" },
    body: JSON.stringify(json),
  });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return {
    status: response.status,
    headers: response.headers,
    body: (await (isJson ? response.json() : response.text())) as Body,
  };
}

/** The body of a success. A refusal is thrown with the API's own explanation. */
export function bodyOf<Body>({ status, body }: Reply<Body>): Body {
  if (status < 300) return body;
  throw new Error((body as { error?: string }).error ?? `The API answered ${status}: ${JSON.stringify(body)}`);
}

export function bearer(key: string): Record<string, string> {
  return { Authorization: `Bearer ${key}` };
}

import type { ErrorBody, Issue } from "@shirase/contract/errors";

/** `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: { code?: string; issues?: Issue[]; requestId?: string; upgradeUrl?: string } = {},
  ) {
    super(message);
  }
}

export function isLoggedOut(error: Error | null): boolean {
  return error instanceof ApiError && error.status === 401;
}

/** A fault found before asking the server, shown beside its field like one of the server's. */
export function fieldFault(path: string, message: string): ApiError {
  return new ApiError(400, message, { issues: [{ path, message }] });
}

/** Better Auth's routes say `message` where the API says `error`. */
async function refusalOf(response: Response): Promise<ApiError> {
  const body: Partial<ErrorBody> & { message?: string } = await response.json().catch(() => ({}));
  const { code, issues, requestId, upgrade_url: upgradeUrl } = body;
  const message = body.message ?? body.error ?? `The server answered ${response.status}. Try again in a moment.`;
  return new ApiError(response.status, message, { code, issues, requestId, upgradeUrl });
}

export interface Client {
  get<Answer>(path: string): Promise<Answer>;
  post<Answer>(path: string, body?: unknown, headers?: Record<string, string>): Promise<Answer>;
  put<Answer>(path: string, body: unknown): Promise<Answer>;
  patch<Answer>(path: string, body: unknown): Promise<Answer>;
  delete(path: string): Promise<void>;
  /** The URL of a route, for a download link. */
  url(path: string): string;
}

export function clientAt(base: string): Client {
  async function request<Answer>(method: string, path: string, body?: unknown, headers = {}): Promise<Answer> {
    const response = await fetch(base + path, {
      method,
      headers: body === undefined ? headers : { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
    }).catch(() => {
      throw new ApiError(0, "The server could not be reached. Check your connection and try again.");
    });
    if (!response.ok) throw await refusalOf(response);
    return response.status === 204 ? (undefined as Answer) : response.json();
  }
  return {
    get: (path) => request("GET", path),
    post: (path, body = {}, headers) => request("POST", path, body, headers),
    put: (path, body) => request("PUT", path, body),
    patch: (path, body) => request("PATCH", path, body),
    delete: (path) => request("DELETE", path),
    url: (path) => base + path,
  };
}

export const rootApi = clientAt("/api/v1");
export const authApi = clientAt("/api/auth");

export type Params = Record<string, string | number | undefined>;

/** Empty parameters are left out. */
export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

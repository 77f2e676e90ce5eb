import type { ErrorBody, Issue } from "@shirase/contract/errors";
import type { Argument, Base, Method, PathOf, RequestOf, ResponseOf } from "./routes.ts";

interface ErrorDetails {
  code?: string;
  issues?: Issue[];
  requestId?: string;
  upgradeUrl?: string;
  /** In seconds. */
  retryAfter?: number;
}

/** `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: ErrorDetails = {},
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
  if (code === "INVALID_SESSION" || (code === "UNAUTHORIZED" && body.error)) {
    return new ApiError(response.status, "Your login had ended. Try again once you are logged in.", { code });
  }
  const message = body.message ?? body.error ?? `The server answered ${response.status}. Try again in a moment.`;
  const retryAfter = Number(response.headers.get("Retry-After")) || undefined;
  return new ApiError(response.status, message, { code, issues, requestId, upgradeUrl, retryAfter });
}

export interface AnyRequest {
  params?: Record<string, string>;
  query?: Params;
  headers?: Record<string, string>;
  body?: unknown;
}

/** Unchecked. It is for Better Auth's routes, and for libraries that bring their own paths. */
export async function fetchJson<Result>(method: Method, url: string, request: AnyRequest = {}): Promise<Result> {
  const body = request.body ?? (method === "GET" || method === "DELETE" ? undefined : {});
  const response = await fetch(url, {
    method,
    headers: { ...(body !== undefined && { "Content-Type": "application/json" }), ...request.headers },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The server could not be reached. Check your connection and try again.");
  });
  if (!response.ok) throw await refusalOf(response);
  return response.status === 204 ? (undefined as Result) : response.json();
}

export function urlOf(
  { prefix }: { prefix: string },
  path: string,
  { params = {}, query = {} }: AnyRequest = {},
): string {
  const filled = path.replace(/:(\w+)/g, (_, name: string) => {
    const value = params[name] ?? "";
    // A browser takes "." and ".." in a URL for steps, and would ask another route.
    if (/^\.{0,2}$/.test(value)) throw fieldFault(name, "must not be empty or only dots");
    return encodeURIComponent(value);
  });
  return withParams(prefix + filled, query);
}

type Call<B extends Base, M extends Method> = <Path extends PathOf<B, M>>(
  path: Path,
  ...request: Argument<RequestOf<B, M, NoInfer<Path>>>
) => Promise<ResponseOf<B, M, Path>>;

/** Paths are written as in the API's route table: `api.put("/users/:userId", { params: { userId }, body })`. */
export interface Client<B extends Base> {
  base: B;
  /** The URL that the paths follow. */
  prefix: string;
  get: Call<B, "GET">;
  post: Call<B, "POST">;
  put: Call<B, "PUT">;
  patch: Call<B, "PATCH">;
  delete: Call<B, "DELETE">;
}

export type AppClient = Client<"/apps/:appId">;

function createClient<B extends Base>(base: B, params?: Record<string, string>): Client<B> {
  const prefix = urlOf({ prefix: "/api/v1" }, base, { params });
  const call =
    <M extends Method>(method: M): Call<B, M> =>
    async (path, ...[request]) =>
      fetchJson(method, urlOf({ prefix }, path, request as AnyRequest), request as AnyRequest);
  return {
    base,
    prefix,
    get: call("GET"),
    post: call("POST"),
    put: call("PUT"),
    patch: call("PATCH"),
    delete: call("DELETE"),
  };
}

export const rootApi = createClient("");

export function appApi(appId: string): AppClient {
  return createClient("/apps/:appId", { appId });
}

export const authApi = {
  post: <Result>(path: string, body?: object): Promise<Result> => fetchJson("POST", `/api/auth${path}`, { body }),
};

export type Params = Record<string, string | number | boolean | undefined>;

/** Empty parameters are left out. */
export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

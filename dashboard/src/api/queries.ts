import type { Page } from "@shirase/contract/fields";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryKey,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { type AnyRequest, ApiError, type Client, fetchJson, urlOf } from "./client.ts";
import type { Argument, Base, PathOf, RequestOf, ResponseOf } from "./routes.ts";

const PAGE_SIZE = 50;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      staleTime: 2000,
      retry: (failures, error) =>
        failures < 1 && !(error instanceof ApiError && error.status >= 400 && error.status < 500),
    },
    // Otherwise a send made while offline would wait in silence and go out whenever the network returned.
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      if (isStalePage(error) && !isMembership(queryKey)) refreshMembership();
    },
  }),
  // A page shows few queries, so refetching them all costs less than knowing what each write touches.
  mutationCache: new MutationCache({
    onSuccess: () => void queryClient.invalidateQueries(),
    onError: (error) => {
      if (isStalePage(error)) void queryClient.invalidateQueries();
    },
  }),
});

/** Errors that may mean the page is behind: a lost response, an ended login, another role, something deleted or changed. */
function isStalePage(error: Error): boolean {
  return error instanceof ApiError && [0, 401, 403, 404, 409].includes(error.status);
}

function isMembership([url]: QueryKey): boolean {
  return /^\/api\/v1\/(account|apps)(\?|$)/.test(String(url));
}

/** A login can end, and a role change, while a page is open. The shell learns of it from the account and its apps. */
export function refreshMembership(filters?: { stale: true }): void {
  void queryClient.invalidateQueries({ ...filters, predicate: ({ queryKey }) => isMembership(queryKey) });
}

export interface GetOptions<Result> {
  enabled?: boolean;
  /** Milliseconds between refreshes while the tab is visible, given the latest response. */
  poll?: (response: Result) => number | false;
  /** Show the last response while the one for a new URL is on its way. */
  keepPrevious?: boolean;
  /** It seldom changes, so it is fetched again only after a write. */
  lasting?: boolean;
}

type Get<B extends Base, Path extends string> = Argument<
  RequestOf<B, "GET", Path> & GetOptions<ResponseOf<B, "GET", Path>>
>;

function useUrl<Result>(url: string, options: GetOptions<Result>): UseQueryResult<Result> {
  return useQuery<Result>({
    queryKey: [url],
    queryFn: () => fetchJson<Result>("GET", url),
    enabled: options.enabled,
    ...(options.lasting && { staleTime: Number.POSITIVE_INFINITY, retryOnMount: false }),
    refetchInterval: ({ state }) => (state.data === undefined ? false : (options.poll?.(state.data) ?? false)),
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
  });
}

export function useGet<B extends Base, Path extends PathOf<B, "GET">>(
  api: Client<B>,
  path: Path,
  ...[request]: Get<NoInfer<B>, NoInfer<Path>>
): UseQueryResult<ResponseOf<B, "GET", Path>> {
  const options = (request ?? {}) as AnyRequest & GetOptions<ResponseOf<B, "GET", Path>>;
  return useUrl(urlOf(api, path, options), options);
}

export interface Pages<Result> {
  query: UseQueryResult<Result>;
  previous?: () => void;
  next?: () => void;
}

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** For each list on the page, the cursors that led to where it stands. Back and reload return there. */
    cursors?: Record<string, string[]>;
  }
}

/** One page of a list at a time, so that the document stays small however long the list is. */
export function usePages<B extends Base, Path extends PathOf<B, "GET">>(
  api: Client<B>,
  path: Path,
  ...[request]: Get<NoInfer<B>, NoInfer<Path>>
): Pages<ResponseOf<B, "GET", Path>> {
  const options = (request ?? {}) as AnyRequest & GetOptions<ResponseOf<B, "GET", Path>>;
  const list = urlOf(api, path, options);
  const navigate = useNavigate();
  const cursors = useLocation().state.cursors?.[list] ?? [];
  const page = { ...options, query: { limit: PAGE_SIZE, ...options.query, cursor: cursors.at(-1) } };
  const query = useUrl(urlOf(api, path, page), { keepPrevious: true, ...options });
  const nextCursor = (query.data as Page<unknown> | undefined)?.nextCursor;
  const turn = (to: string[]): void =>
    void navigate({
      to: ".",
      search: true,
      state: (state) => ({ ...state, cursors: { ...state.cursors, [list]: to } }),
      replace: true,
      resetScroll: false,
    });
  return {
    query,
    previous: cursors.length > 0 ? () => turn(cursors.slice(0, -1)) : undefined,
    next: nextCursor ? () => query.isPlaceholderData || turn([...cursors, nextCursor]) : undefined,
  };
}

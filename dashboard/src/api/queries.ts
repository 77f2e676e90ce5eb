import type { Page } from "@shirase/contract/fields";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { useState } from "react";
import { ApiError, type Client, isLoggedOut, type Params, rootApi, withParams } from "./client.ts";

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
  // A login can end while a page is open. The shell learns of it from the account, and leads to the login page.
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      const account = rootApi.url("/account");
      if (isLoggedOut(error) && queryKey[0] !== account) void queryClient.invalidateQueries({ queryKey: [account] });
    },
  }),
  // A page shows few queries, so refetching them all costs less than knowing what each write touches.
  mutationCache: new MutationCache({ onSuccess: () => void queryClient.invalidateQueries() }),
});

export interface GetOptions<Answer> {
  enabled?: boolean;
  /** Milliseconds between refreshes while the tab is visible, given the latest answer. */
  poll?: (answer: Answer) => number | false;
  /** Show the last answer while the one for a new path is on its way. */
  keepPrevious?: boolean;
}

export function useGet<Answer>(api: Client, path: string, options: GetOptions<Answer> = {}): UseQueryResult<Answer> {
  return useQuery<Answer>({
    queryKey: [api.url(path)],
    queryFn: () => api.get<Answer>(path),
    enabled: options.enabled,
    refetchInterval: ({ state }) => (state.data === undefined ? false : (options.poll?.(state.data) ?? false)),
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
  });
}

export interface Pages<Item, Answer extends Page<Item> = Page<Item>> {
  query: UseQueryResult<Answer>;
  previous?: () => void;
  next?: () => void;
}

/** One page of a list at a time, so that the document stays small however long the list is. */
export function usePages<Item, Answer extends Page<Item> = Page<Item>>(
  api: Client,
  path: string,
  params: Params = {},
  options: GetOptions<Answer> = {},
): Pages<Item, Answer> {
  const list = withParams(path, params);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors : [];
  const page = withParams(path, { limit: PAGE_SIZE, ...params, cursor: cursors.at(-1) });
  const query = useGet<Answer>(api, page, { keepPrevious: true, ...options });
  const nextCursor = query.data?.nextCursor;
  const next = (cursor: string): void => {
    if (!query.isPlaceholderData) setTrail({ list, cursors: [...cursors, cursor] });
  };
  return {
    query,
    previous: cursors.length > 0 ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined,
    next: nextCursor ? () => next(nextCursor) : undefined,
  };
}

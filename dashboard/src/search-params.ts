import { useLocation, useNavigate } from "@tanstack/react-router";

export type Search = Record<string, string | undefined>;

/** The URL's query, and a way to change some of it. Filters live there so that a view can be shared. */
export function useSearchParams(): [Search, (change: Search) => void] {
  const search: Search = useLocation().search;
  const navigate = useNavigate();
  const change = (next: Search): void =>
    void navigate({ to: ".", search: (now: Search) => ({ ...now, ...next }), replace: true, resetScroll: false });
  return [search, change];
}

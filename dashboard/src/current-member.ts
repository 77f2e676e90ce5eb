import type { Account, LoginOptions, MemberApps, TeamSummary } from "@shirase/contract/accounts";
import type { App } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import type { UseQueryResult } from "@tanstack/react-query";
import { createContext, use } from "react";
import { rootApi } from "./api/client.ts";
import { useGet } from "./api/queries.ts";

export interface CurrentMember {
  account: Account;
  apps: App[];
  /** The app in the URL, else the one last looked at. */
  app?: App;
  /** The team in the URL's query, else the app's. A member who was removed from their last team has none. */
  team?: TeamSummary;
}

export const CurrentMemberContext = createContext<CurrentMember | null>(null);

export function useMember(): CurrentMember {
  const current = use(CurrentMemberContext);
  if (!current) throw new Error("useMember works only behind the login.");
  return current;
}

/** A tab that is only looked at follows a change of role or a removal too. */
const poll = (): number => 60_000;

export function useAccount(): UseQueryResult<Account> {
  return useGet(rootApi, "/account", { poll });
}

export function useApps(): UseQueryResult<MemberApps> {
  return useGet(rootApi, "/apps", { query: { limit: LIMITS.pageSize }, poll });
}

export function useLoginOptions(): UseQueryResult<LoginOptions> {
  return useGet(rootApi, "/login-options");
}

/** After a login or logout the page is loaded afresh, so that nothing of the last member stays in memory. */
export function restartAt(path: string): Promise<never> {
  const target = URL.canParse(path, location.origin) ? new URL(path, location.origin) : undefined;
  location.assign(target?.origin === location.origin ? target : "/");
  // Never settles: the form stays busy until the page is gone.
  return new Promise(() => {});
}

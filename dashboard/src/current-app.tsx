import type { App } from "@shirase/contract/apps";
import { Link } from "@tanstack/react-router";
import { createContext, type ReactNode, use } from "react";
import type { Client } from "./api/client.ts";
import type { Search } from "./search-params.ts";

export interface CurrentApp {
  app: App;
  /** Its paths begin after `/api/v1/apps/:appId`. */
  api: Client;
  /** False for a viewer. */
  canEdit: boolean;
  isOwner: boolean;
}

export const CurrentAppContext = createContext<CurrentApp | null>(null);

export function useApp(): CurrentApp {
  const current = use(CurrentAppContext);
  if (!current) throw new Error("useApp works only on the pages under /apps/:appId.");
  return current;
}

interface AppLinkProps {
  to: string;
  search?: Search;
  className?: string;
  children: ReactNode;
}

/** A link to a page of the current app: `to="/keys"`. */
export function AppLink({ to, ...rest }: AppLinkProps): ReactNode {
  return <Link to={`/apps/${useApp().app.id}${to}`} {...rest} />;
}

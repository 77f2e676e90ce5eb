import type { App } from "@shirase/contract/apps";
import { getRouteApi } from "@tanstack/react-router";
import { createContext, use } from "react";
import type { AppClient } from "./api/client.ts";

export interface CurrentApp {
  app: App;
  /** Its paths begin after `/api/v1/apps/:appId`. */
  api: AppClient;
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

/** Both lead to pages of the current app: `to="./keys"`. */
export const { Link: AppLink, useNavigate: useAppNavigate } = getRouteApi("/shell/apps/$appId");

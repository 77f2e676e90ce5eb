import { type SQL, sql } from "drizzle-orm";
import { feeds } from "./schema.ts";

export function feedsWithTemplate(appId: string, label: string): SQL<{ owner: string }> {
  return sql`SELECT 'the feed ' || ${feeds.label} AS owner FROM ${feeds}
    WHERE ${feeds.appId} = ${appId} AND ${feeds.settings} ->> '$.payload.template' = ${label}`;
}

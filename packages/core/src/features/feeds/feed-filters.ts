import { sql } from "drizzle-orm";
import { filtersOfTo, type StoredFilters } from "../../audience/segments.ts";
import { feeds } from "./schema.ts";

export const filtersOfFeeds: StoredFilters = (appId) =>
  filtersOfTo(
    sql`'the feed ' || ${feeds.label}`,
    sql`(${feeds.audience} -> '$.to')`,
    sql`${feeds} WHERE ${feeds.appId} = ${appId}`,
  );

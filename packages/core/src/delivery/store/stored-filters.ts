import { sql } from "drizzle-orm";
import { filtersOfTo, type StoredFilters } from "../../audience/segments.ts";
import { AWAITS_SEGMENT, notifications } from "./schema.ts";

/** Those of sends that are scheduled, or still being planned. */
export const filtersOfSends: StoredFilters = (appId) => {
  const { id, source, canceledAt } = notifications;
  return filtersOfTo(
    sql`'the notification ' || ${id}`,
    sql`(${source} -> '$.audience.and')`,
    sql`${notifications} INDEXED BY notifications_segment
      WHERE ${notifications.appId} = ${appId} AND ${AWAITS_SEGMENT} AND ${canceledAt} IS NULL`,
  );
};

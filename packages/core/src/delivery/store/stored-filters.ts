import { sql } from "drizzle-orm";
import { filtersOfTo, type StoredFilters } from "../../audience/segments.ts";
import { notifications } from "./schema.ts";

/** Those of sends that are scheduled, or still being planned. */
export const filtersOfSends: StoredFilters = (appId) => {
  const { id, source, finishedAt, dueAt, canceledAt } = notifications;
  return filtersOfTo(
    sql`'the notification ' || ${id}`,
    sql`(${source} -> '$.audience.and')`,
    sql`${notifications} INDEXED BY notifications_finished WHERE ${finishedAt} IS NULL
      AND ${notifications.appId} = ${appId} AND ${dueAt} IS NOT NULL AND ${canceledAt} IS NULL
      AND instr(${source}, '"segment"')`,
  );
};

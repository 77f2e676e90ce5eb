import { sql } from "drizzle-orm";
import { filtersOfTo, type StoredFilters } from "../../audience/segments.ts";
import { schedules } from "./schema.ts";

/** A paused schedule counts too, since it can be resumed. */
export const filtersOfSchedules: StoredFilters = (appId) =>
  filtersOfTo(
    sql`'the schedule ' || ${schedules.label}`,
    sql`(${schedules.audience} -> '$.to')`,
    sql`${schedules} WHERE ${schedules.appId} = ${appId} AND instr(${schedules.audience}, '"segment"')`,
  );

import { type SQL, sql } from "drizzle-orm";
import type { Statement } from "../platform/commit.ts";
import { bare } from "../platform/sql.ts";
import { firstRows } from "../platform/steps.ts";
import { trackedEvents } from "./tracking-schema.ts";

/** A renewed subscription takes over the device's latest events. Moving all would let a visitor make us write without end. */
export function carryOverEvents(appId: string, from: number, to: SQL): Statement {
  const latest = sql`${trackedEvents.appId} = ${appId} AND ${trackedEvents.person} = ${`device:${from}`}
    ORDER BY ${trackedEvents.id} DESC`;
  return sql`UPDATE ${trackedEvents} SET ${bare(trackedEvents.person)} = 'device:' || (${to})
    WHERE rowid IN (${firstRows(trackedEvents, latest)})`;
}

import { sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import { deleteSome, firstRows } from "../../platform/steps.ts";
import { digestEvents, digestItems, digests } from "./schema.ts";

/** One step of deleting a user's digests, with the events that are in nobody else's. */
export function deleteDigestsOf(appId: string, userId: string): Statement[] {
  const theirs = sql`${digestItems.appId} = ${appId} AND ${digestItems.userId} = ${userId}`;
  const events = sql`SELECT ${digestItems.eventId} FROM ${digestItems} WHERE rowid IN (${firstRows(digestItems, theirs)})`;
  const shared = sql`EXISTS (SELECT 1 FROM ${digestItems} WHERE ${digestItems.appId} = ${appId}
    AND ${digestItems.eventId} = ${digestEvents.id} AND ${digestItems.userId} <> ${userId})`;
  return [
    deleteSome(digests, sql`${digests.appId} = ${appId} AND ${digests.userId} = ${userId}`),
    deleteSome(
      digestEvents,
      sql`${digestEvents.appId} = ${appId} AND ${digestEvents.id} IN (${events}) AND NOT ${shared}`,
    ),
    deleteSome(digestItems, theirs),
  ];
}

import type { TrackedEvent } from "@shirase/contract/events";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Core } from "../../platform/core.ts";
import { serialCursor } from "../../platform/pages.ts";
import { among } from "../../platform/sql.ts";
import { deleteSome } from "../../platform/steps.ts";
import { iso } from "../../platform/time.ts";
import { trackedEvents } from "../tracking-schema.ts";

export function toTrackedEvent(row: typeof trackedEvents.$inferSelect): TrackedEvent {
  const { person, name, data, value, currency } = row;
  const [isUser, id] = [person.startsWith("user:"), person.slice(person.indexOf(":") + 1)];
  return {
    id: row.callerId?.split("\n").at(-1) ?? null,
    name,
    userId: isUser ? id : null,
    subscriptionId: isUser ? null : `sub_${id}`,
    data,
    value,
    currency,
    createdAt: iso(row.createdAt),
  };
}

/** Newest first. Each person's are read on their own, so that the index gives their order. */
export async function listEvents(
  core: Core,
  app: App,
  people: string[],
  { limit, cursor }: PageQuery,
): Promise<Page<TrackedEvent>> {
  const older = and(eq(trackedEvents.appId, app.id), lt(trackedEvents.id, serialCursor("evt", cursor)));
  const lists = people.map((person) =>
    core.db
      .select()
      .from(trackedEvents)
      .where(and(older, eq(trackedEvents.person, person)))
      .orderBy(desc(trackedEvents.id))
      .limit(limit + 1),
  );
  const rows = (await Promise.all(lists)).flat().sort((a, b) => b.id - a.id);
  return {
    data: rows.slice(0, limit).map(toTrackedEvent),
    nextCursor: rows.length > limit ? `evt_${rows[limit - 1]?.id}` : null,
  };
}

/** One step. */
export function deleteEventsOf(appId: string, people: string[]): SQL {
  return deleteSome(trackedEvents, sql`${trackedEvents.appId} = ${appId} AND ${among(trackedEvents.person, people)}`);
}

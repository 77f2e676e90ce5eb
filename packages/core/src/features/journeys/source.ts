import { LIMITS } from "@shirase/contract/limits";
import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { deviceIdIn, userIdIn } from "../../audience/events/person-sql.ts";
import { subscriptions } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import type { NotificationRow } from "../../delivery/store/schema.ts";
import type { JourneySource, SourcePage, Target } from "../../delivery/store/source.ts";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import { journeyRuns, journeys } from "./schema.ts";

/** These bound the planner's memory and its transaction, as for a bulk. */
const PAGE_TARGETS = 5000;
const PAGE_CHARACTERS = 4_000_000;

interface Found {
  position: number;
  userId: string | null;
  subscriptionId: number | null;
  ofUser: 0 | 1;
  left: 0 | 1;
  event: string | null;
}

/** Each run's active devices, or the run alone if it has none. An erased run gives nothing. */
function findTargets(core: Core, appId: string, source: JourneySource, from: number, limit: number): Promise<Found[]> {
  const [userId, deviceId] = [userIdIn(journeyRuns.person), deviceIdIn(journeyRuns.person)];
  const devices = sql`SELECT ${deviceId} UNION ALL SELECT own.id FROM ${subscriptions} AS own
    WHERE own.appId = ${appId} AND own.userId = ${userId} AND +own.inactiveReason IS NULL`;
  return core.db.all(sql`SELECT named.key + ${from} AS position, ${userId} IS NOT NULL AS ofUser,
      coalesce(${userId}, ${subscriptions.userId}) AS userId, ${subscriptions.id} AS subscriptionId,
      ${journeyRuns.withdrawn} OR ${journeyRuns.epoch} < ${journeys.epoch} AS "left",
      ${source.message.inbox ? journeyRuns.event : sql`NULL`} AS event
    FROM ${journeys} CROSS JOIN ${rowsOf(source.runs.slice(from))} AS named
    CROSS JOIN ${journeyRuns} ON ${journeyRuns.journeyId} = ${journeys.id} AND ${journeyRuns.number} = named.value
    LEFT JOIN ${subscriptions} ON ${subscriptions.id} IN (${devices})
    WHERE ${journeys.id} = ${source.journeyId} LIMIT ${limit}`);
}

/** A push gets its event from the run as it is sent, so that the log keeps no copy. An inbox entry outlives the run. */
function messageFor(
  { journeyId, label, test, runs, message }: JourneySource,
  { position, ofUser, userId, event }: Found,
): Message {
  return {
    ...message,
    ...(event && userId && { scopes: { ...message.scopes, event: JSON.parse(event) } }),
    label: test ? undefined : label,
    personal: ofUser === 1,
    position,
    variant: position || undefined,
    journey: { id: journeyId, run: runs[position] as number },
  };
}

/** The cursor counts the runs that are planned. */
export async function readJourneyPage(
  core: Core,
  app: App,
  { cursor, startAt }: NotificationRow,
  source: JourneySource,
): Promise<SourcePage> {
  const size = JSON.stringify(source.message).length + (source.message.inbox ? LIMITS.eventDataBytes : 0);
  const room = Math.min(PAGE_TARGETS, Math.ceil(PAGE_CHARACTERS / size));
  const found = await findTargets(core, app.id, source, Number(cursor ?? 0), room + LIMITS.devicesPerUser);
  // The first run is taken whole, however many devices it has.
  const beyond = found.slice(room).find(({ position }) => position !== found[0]?.position)?.position;
  const cut = found.length === room + LIMITS.devicesPerUser ? (found.at(-1) as Found).position + 1 : undefined;
  const next = beyond ?? cut;
  const taken = found.filter(({ position }) => position < (next ?? Number.POSITIVE_INFINITY));
  const runs = [...Map.groupBy(taken, ({ position }) => position).values()];
  return {
    targets: runs.flatMap((devices, message) =>
      devices.map(({ userId, subscriptionId, left }): Target => {
        return { userId, subscriptionId, message, startAt, ...(left && { skip: "journey_left" }) };
      }),
    ),
    messages: runs.map(([first]) => messageFor(source, first as Found)),
    writes: [],
    next: next === undefined ? null : { cursor: next, dueAt: core.now() },
  };
}

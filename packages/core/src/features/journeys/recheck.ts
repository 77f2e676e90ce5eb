import { and, eq, sql } from "drizzle-orm";
import { ownerOf } from "../../audience/events/person-sql.ts";
import type { Message } from "../../content/message.ts";
import type { SendPolicy } from "../../delivery/send/policies.ts";
import { skip } from "../../delivery/store/policy.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { keyOf } from "./machine.ts";
import { journeyRuns, journeySignals, journeys, journeyVersions, type RunEvent } from "./schema.ts";

const { appId, journeyId, number, person, version } = journeyRuns;

/** The exits that the journey has yet to act on. Its backlog must not let a push through. */
const UNHEARD_EXITS = sql`(SELECT json_group_array(json(${journeySignals.event})) FROM ${journeySignals}
  INDEXED BY journeySignals_person
  WHERE ${journeySignals.appId} = ${appId} AND ${journeySignals.person} IN (${person}, ${ownerOf(person)})
    AND ${journeySignals.journeyId} = ${journeyId} AND NOT ${journeyRuns.test}
    AND ${journeySignals.event} ->> '$.name' IN (SELECT value FROM json_each(${journeyVersions.exitOn})))`;

/** Gives a journey's messages their runs' events, and marks those whose person has left. A batch is of one step. */
export async function refreshJourneyMessages(core: Core, messages: (Message | null)[]): Promise<(Message | null)[]> {
  const places = messages.flatMap((message) => message?.journey ?? []);
  if (!places[0]) return messages;
  const rows = await core.db
    .select({
      number,
      key: journeyRuns.key,
      keyField: journeyVersions.keyField,
      event: journeyRuns.event,
      over: sql<0 | 1>`${journeyRuns.withdrawn} OR ${journeyRuns.epoch} < ${journeys.epoch}`,
      exits: UNHEARD_EXITS.mapWith((list): RunEvent[] => JSON.parse(list)),
    })
    .from(journeyRuns)
    .innerJoin(journeys, eq(journeys.id, journeyId))
    .leftJoin(
      journeyVersions,
      and(
        eq(journeyVersions.appId, appId),
        eq(journeyVersions.journeyId, journeyId),
        eq(journeyVersions.version, version),
      ),
    )
    .where(
      and(
        eq(journeyId, places[0].id),
        among(
          number,
          places.map(({ run }) => run),
        ),
      ),
    );
  const runs = new Map(rows.map((row) => [row.number, row]));

  return messages.map((message) => {
    if (!message?.journey) return message;
    const run = runs.get(message.journey.run);
    if (!run || run.over || run.exits.some((exit) => keyOf(run.keyField, exit) === run.key))
      return { ...message, journey: { ...message.journey, left: true } };
    return { ...message, scopes: message.scopes && { ...message.scopes, event: run.event ?? undefined } };
  });
}

export const journeyLeft: SendPolicy = ({ message }) => (message.journey?.left ? skip("journey_left") : undefined);

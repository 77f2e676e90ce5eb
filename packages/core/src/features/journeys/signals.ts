import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import { devicePerson } from "../../audience/events/people.ts";
import type { EventListener } from "../../audience/events/track.ts";
import { devicesAt } from "../../audience/indexes.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core, Plugins } from "../../platform/core.ts";
import { among, bare, chunked, rowsOf } from "../../platform/sql.ts";
import { wakeJourneys } from "./advance.ts";
import { withDevices } from "./people.ts";
import { journeyRuns, journeySignals, journeys } from "./schema.ts";

/* These only select from the app's journeys, so what concerns none of them writes nothing. */

const { appId, journeyId, person, version, epoch, createdAt, event } = journeySignals;
const INSERT = sql`INSERT INTO ${journeySignals} (${bare(appId, journeyId, person, version, epoch, createdAt, event)})`;
const HAS_SIGNALS = sql`EXISTS (SELECT 1 FROM ${journeySignals} WHERE ${journeyId} = ${journeys.id})`;

/** A journey that is due already has its wake-up call, so a burst of events makes one. */
function wakeSignaled(core: Core, ofApp: string): Statement {
  const asleep = or(isNull(journeys.dueAt), sql`${journeys.dueAt} > ${core.now()}`);
  return wakeJourneys(core, and(eq(journeys.appId, ofApp), asleep, HAS_SIGNALS));
}

export const signalEvents: EventListener = async (core, app, events) => {
  const now = core.now();
  const [who, name] = [sql`(heard.value ->> 0)`, sql`(heard.value ->> '$[1].name')`];
  const starts = sql`${journeys.enabled} AND ${journeys.triggerEvent} = ${name}`;
  const isIn = sql`EXISTS (SELECT 1 FROM ${journeyRuns} WHERE ${journeyRuns.appId} = ${app.id}
    AND ${journeyRuns.person} IN (${withDevices(app.id, who)}) AND ${journeyRuns.journeyId} = ${journeys.id}
    AND (${journeyRuns.endedAt} IS NULL OR ${journeyRuns.pushesUntil} > ${now}))`;
  const names = [...new Set(events.map((each) => each.name))];
  const triggered = among(journeys.triggerEvent, names);
  const listensTo = (wanted: SQL): SQL =>
    sql`EXISTS (SELECT 1 FROM json_each(${journeys.listensTo}) AS own WHERE ${wanted})`;
  const rows = events.map(({ person, name, data, value }) => [person, { name, data, value }]);
  // A run may be about to start, from a signal that is stored or from one of these events.
  const insert = (chunk: unknown[]): SQL => sql`${INSERT}
    SELECT ${app.id}, ${journeys.id}, ${who}, iif(${starts}, ${journeys.version}, NULL), ${journeys.epoch}, ${now}, heard.value -> 1
    FROM ${journeys} CROSS JOIN ${rowsOf(chunk)} AS heard
    WHERE ${journeys.appId} = ${app.id} AND (${triggered} OR ${listensTo(among(sql`own.value`, names))})
      AND (${starts} OR (${listensTo(sql`own.value = ${name}`)} AND (${triggered} OR ${HAS_SIGNALS} OR ${isIn})))`;
  return [...chunked(rows).map(insert), wakeSignaled(core, app.id)];
};

/** A first subscription starts the app's welcomes, and a renewed one takes its device's runs along. */
export const signalSubscriptions: Plugins["devicesJoined"] = (core, app, newcomers) => {
  const deviceAt = (endpoint: string): SQL => sql`'device:' || (${devicesAt(app.id, [endpoint])})`;
  return newcomers.flatMap(({ endpoint, renews, first }): Statement[] => {
    if (renews !== null) {
      return [journeyRuns, journeySignals].map(
        (table) => sql`UPDATE ${table} SET ${bare(table.person)} = ${deviceAt(endpoint)}
          WHERE ${table.appId} = ${app.id} AND ${table.person} = ${devicePerson(renews)}`,
      );
    }
    const signal = sql`${INSERT}
      SELECT ${app.id}, ${journeys.id}, ${deviceAt(endpoint)}, ${journeys.version}, ${journeys.epoch}, ${core.now()}, NULL
      FROM ${journeys} WHERE ${journeys.appId} = ${app.id} AND ${journeys.enabled} AND ${journeys.triggerEvent} IS NULL`;
    return first ? [signal, wakeSignaled(core, app.id)] : [];
  });
};

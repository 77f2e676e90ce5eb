import { LIMITS } from "@shirase/contract/limits";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { historyAllowance } from "../../apps/storage.ts";
import { storedBy } from "../../apps/usage.ts";
import { devicePerson } from "../../audience/events/people.ts";
import type { EventListener, NewEvent } from "../../audience/events/track.ts";
import { devicesAt } from "../../audience/indexes.ts";
import { ensure, type Statement } from "../../platform/commit.ts";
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

/** What a signal weighs without its event, as its triggers have it. */
const SIGNAL_BYTES = 200;

/** A journey's id with a name or a person. SQLite works a set of these out once, and not for each event. */
const pairedWith = (other: SQL): SQL => sql`(${journeys.id} || ' ' || ${other})`;

/** The journey starts on the event of that name, or listens to it. `name` is one of `names`. */
function hearing(ofApp: string, names: string[], name: SQL): { starts: SQL; listens: SQL } {
  return {
    starts: sql`${journeys.enabled} AND ${journeys.triggerEvent} = ${name}`,
    listens: sql`${pairedWith(name)} IN (SELECT ${pairedWith(sql`own.value`)}
      FROM ${journeys} CROSS JOIN json_each(${journeys.listensTo}) AS own
      WHERE ${journeys.appId} = ${ofApp} AND ${among(sql`own.value`, names)})`,
  };
}

/** Each journey that hears an event stores a copy, so the events' own allowance does not bound these. */
function ensureRoom(app: App, events: NewEvent[], concerned: SQL): Statement[] {
  const weights = [...Map.groupBy(events, ({ name }) => name)].map(([name, alike]): [string, number] => {
    const stored = JSON.stringify(alike.map(({ person, data }) => [person, person, name, data]));
    return [name, alike.length * SIGNAL_BYTES + new Blob([stored]).size];
  });
  const names = weights.map(([name]) => name);
  const { starts, listens } = hearing(app.id, names, sql`(heard.value ->> 0)`);
  const copies = sql`(SELECT total(heard.value ->> 1) FROM ${journeys} CROSS JOIN ${rowsOf(weights)} AS heard
    WHERE ${concerned} AND (${starts} OR ${listens}))`;
  const mayBeTooMany = weights.reduce((sum, [, bytes]) => sum + bytes, 0) * LIMITS.journeysPerApp > LIMITS.signalBytes;
  const allowance = historyAllowance(app.limits);
  const keepsUp = sql`NOT EXISTS (SELECT 1 FROM ${journeys} WHERE ${concerned})
    OR ${storedBy(app.teamId, "signals")} <= ${allowance}`;
  return [
    ...(mayBeTooMany ? [ensure("signalsAtOnce", sql`${copies} <= ${LIMITS.signalBytes}`)] : []),
    ...(Number.isFinite(allowance) ? [ensure("signalBacklog", keepsUp)] : []),
  ];
}

export const signalEvents: EventListener = async (core, app, events) => {
  const now = core.now();
  const names = [...new Set(events.map(({ name }) => name))];
  const people = [...new Set(events.map(({ person }) => person))];
  const who = sql`(heard.value ->> 0)`;
  const { starts, listens } = hearing(app.id, names, sql`(heard.value ->> '$[1].name')`);
  const triggered = among(journeys.triggerEvent, names);
  const concerned = sql`${journeys.appId} = ${app.id} AND (${triggered}
    OR EXISTS (SELECT 1 FROM json_each(${journeys.listensTo}) AS own WHERE ${among(sql`own.value`, names)}))`;
  const isIn = sql`${pairedWith(who)} IN (SELECT ${pairedWith(sql`named.value`)}
    FROM ${journeys} CROSS JOIN ${rowsOf(people)} AS named
    WHERE ${concerned} AND EXISTS (SELECT 1 FROM ${journeyRuns} WHERE ${journeyRuns.appId} = ${app.id}
      AND ${journeyRuns.person} IN (${withDevices(app.id, sql`named.value`)}) AND ${journeyRuns.journeyId} = ${journeys.id}
      AND (${journeyRuns.endedAt} IS NULL OR ${journeyRuns.pushesUntil} > ${now})))`;
  const rows = events.map(({ person, name, data, value }) => [person, { name, data, value }]);
  // A run may be about to start, from a signal that is stored or from one of these events.
  const insert = (chunk: unknown[]): SQL => sql`${INSERT}
    SELECT ${app.id}, ${journeys.id}, ${who}, iif(${starts}, ${journeys.version}, NULL), ${journeys.epoch}, ${now}, heard.value -> 1
    FROM ${journeys} CROSS JOIN ${rowsOf(chunk)} AS heard
    WHERE ${concerned} AND (${starts} OR (${listens} AND (${triggered} OR ${HAS_SIGNALS} OR ${isIn})))`;
  return [...ensureRoom(app, events, concerned), ...chunked(rows).map(insert), wakeSignaled(core, app.id)];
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

import { fieldError } from "@shirase/contract/errors";
import { DEFAULT_CURRENCY, type EventsAccepted } from "@shirase/contract/events";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, chunked, insertAll, rowsOf } from "../../platform/sql.ts";
import { ensureNotErased } from "../erased.ts";
import { nameUsers } from "../indexes.ts";
import { noteEvents } from "../known-names.ts";
import { secretKeyOnly } from "../register.ts";
import { subscriptions } from "../schema.ts";
import { trackedEvents } from "../tracking-schema.ts";
import { unknownUserIds } from "../unknown-users.ts";
import { chargeEvents, overAllowance } from "./allowance.ts";
import { findPeople, type Person, type Reported, type Reporter } from "./people.ts";

/** An event that is being stored, and is no repeat. */
export interface NewEvent extends Person {
  name: string;
  data: Record<string, unknown> | null;
  value: number | null;
  /** Set whenever `value` is. */
  currency: string | null;
}

/**
 * Gives what else is written with these events, which are in the caller's order. Its statements come after they and
 * their users are stored. If a guard among them fails, nothing is stored and it is asked again.
 */
export type EventListener = (core: Core, app: App, events: NewEvent[]) => Promise<Statement[]>;

declare module "../../platform/core.ts" {
  interface Plugins {
    eventListeners: EventListener[];
  }
}

type Keyed = NewEvent & { callerId: string | null };

function checkEvent(app: App, { trusted, userId }: Reporter, event: Reported): void {
  const { at, name, value, currency } = event;
  for (const field of ["userId", "subscriptionId", "value", "currency"] as const) {
    if (!trusted && event[field] !== undefined) throw secretKeyOnly(at + field);
  }
  if (!trusted && !app.settings.publicEvents.includes(name)) {
    const problem = `"${name}" is not among the app's publicEvents, the only ones that a page may raise`;
    throw fieldError("INSUFFICIENT_SCOPE", `${at}name`, problem);
  }
  if (currency !== undefined && value === undefined)
    throw fieldError("MISSING_FIELDS", `${at}value`, "is required with currency");
  const [first, second] = (["userId", "subscriptionId", "endpoint", "expoToken"] as const).filter(
    (field) => event[field],
  );
  if (second) throw fieldError("INVALID_INPUT", at + second, `cannot be used with ${first}`);
  if (first || userId !== undefined) return;
  throw trusted
    ? fieldError("MISSING_FIELDS", `${at}userId`, "is required, or subscriptionId")
    : fieldError(
        "UNAUTHORIZED",
        `${at}endpoint`,
        "is required with auth, or a user's token in the header `Shirase-User`",
      );
}

function toKeyed({ id, name, data, value, currency }: Reported, person: Person, trusted: boolean): Keyed {
  return {
    ...person,
    name,
    callerId: id === undefined ? null : trusted ? id : `${person.person}\n${id}`,
    data: data ?? null,
    value: value ?? null,
    currency: value === undefined ? null : (currency ?? DEFAULT_CURRENCY),
  };
}

function sharingIds(appId: string, events: Keyed[]): SQL | undefined {
  const ids = events.flatMap(({ callerId }) => callerId ?? []);
  return ids.length === 0 ? undefined : and(eq(trackedEvents.appId, appId), among(trackedEvents.callerId, ids));
}

async function withoutRepeats(core: Core, appId: string, events: Keyed[]): Promise<Keyed[]> {
  const sharing = sharingIds(appId, events);
  const known = sharing ? await core.db.select({ id: trackedEvents.callerId }).from(trackedEvents).where(sharing) : [];
  const seen = new Set(known.map(({ id }) => id));
  return events.filter(({ callerId }) => callerId === null || (!seen.has(callerId) && seen.add(callerId)));
}

/** That no twin has been stored since they were read, and no device erased. */
function ensureStillNew(appId: string, events: Keyed[]): Statement[] {
  const sharing = sharingIds(appId, events);
  const devices = [...new Set(events.flatMap(({ subscriptionId }) => subscriptionId ?? []))];
  const erased = sql`SELECT 1 FROM ${rowsOf(devices)} AS named
    WHERE NOT EXISTS (SELECT 1 FROM ${subscriptions} WHERE ${subscriptions.id} = named.value)`;
  return [
    ...(sharing ? [ensure("eventsNew", sql`NOT EXISTS (SELECT 1 FROM ${trackedEvents} WHERE ${sharing})`)] : []),
    ...(devices.length > 0 ? [ensure("devicesNotErased", sql`NOT EXISTS (${erased})`)] : []),
  ];
}

/** Stores all of the events that are no repeats, or none. A user who is named for the first time comes to exist. */
export async function trackEvents(
  core: Core,
  app: App,
  reporter: Reporter,
  reported: Reported[],
): Promise<EventsAccepted> {
  const { trusted } = reporter;
  for (const event of reported) checkEvent(app, reporter, event);
  const accepted = await untilCommitted(async () => {
    const people = await findPeople(core, app.id, reporter, reported);
    const keyed = reported.map((event, index) => toKeyed(event, people[index] as Person, trusted));
    const events = await withoutRepeats(core, app.id, keyed);
    if (events.length === 0) return 0;

    const now = core.now();
    const named = events.flatMap(({ userId, subscriptionId }) => (subscriptionId === null && userId) || []);
    const [newUsers, ...heard] = await Promise.all([
      unknownUserIds(core, app.id, named),
      ...core.plugins.eventListeners.map((listener) => listener(core, app, events)),
    ]);
    const rows = events.map(({ userId, subscriptionId, ...row }) => ({ ...row, appId: app.id, createdAt: now }));
    const statements = [
      ...ensureStillNew(app.id, events),
      ...nameUsers(app.id, newUsers, now),
      ...ensureNotErased(core, app.id, events),
      ...chunked(rows).map((chunk) => insertAll(trackedEvents, chunk)),
      ...chargeEvents(
        app,
        trusted,
        events.map(({ person }) => person),
        now,
      ),
      ...noteEvents(app.id, events),
      ...heard.flat(),
    ];
    const { ok, failedGuard } = await (newUsers.length > 0
      ? commitWithinStorage(core, app, statements)
      : commit(core, statements));
    const refusal = overAllowance(app, trusted, failedGuard);
    if (refusal) throw refusal;
    return ok ? events.length : null;
  });
  return { accepted, repeated: reported.length - accepted };
}

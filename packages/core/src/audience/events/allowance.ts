import { formatBytes } from "@shirase/contract/bytes";
import { ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { watchLimit } from "../../apps/limit-levels.ts";
import { usage } from "../../apps/schema.ts";
import { storedBy, usedBy } from "../../apps/usage.ts";
import { ensure, type Statement } from "../../platform/commit.ts";
import { bare, rowsOf } from "../../platform/sql.ts";
import { DAY, utcMonth } from "../../platform/time.ts";
import { trackedEvents } from "../tracking-schema.ts";

/** Anyone has the public key. What pages cannot use is left for the customer's server, whose events carry the revenue. */
const PAGES_SHARE = 0.8;

function ensureUnhurried(appId: string, people: string[], now: number): Statement {
  const { person, createdAt, id } = trackedEvents;
  return ensure(
    "pageEvents",
    sql`NOT EXISTS (SELECT 1 FROM ${rowsOf([...new Set(people)])} AS named WHERE (
      SELECT ${createdAt} FROM ${trackedEvents} WHERE ${trackedEvents.appId} = ${appId} AND ${person} = named.value
      ORDER BY ${id} DESC LIMIT 1 OFFSET ${LIMITS.pageEventsPerDay}) > ${now - DAY})`,
  );
}

/** Comes after the events are inserted. `people` has one for each. */
export function chargeEvents(app: App, trusted: boolean, people: string[], now: number): Statement[] {
  const { monthlySends, storageBytes } = app.limits;
  const [month, share] = [utcMonth(now), trusted ? 1 : PAGES_SHARE];
  const used = usedBy(app.teamId, month, "events");
  const stored = storedBy(app.teamId, "events");
  return [
    sql`INSERT INTO ${usage} (${bare(usage.teamId, usage.month, usage.events)})
      VALUES (${app.teamId}, ${month}, ${people.length})
      ON CONFLICT DO UPDATE SET ${bare(usage.events)} = ${usage.events} + ${people.length}`,
    ...(monthlySends === null ? [] : [ensure("monthlyEvents", sql`${used} <= ${monthlySends * share}`)]),
    ...(storageBytes === null ? [] : [ensure("eventStorage", sql`${stored} <= ${storageBytes * share}`)]),
    ...(trusted ? [] : [ensureUnhurried(app.id, people, now)]),
    ...watchLimit(app, "events", used, month),
  ];
}

/** The refusal for a guard of `chargeEvents`, or of the journeys that hear the events. */
export function overAllowance(app: App, trusted: boolean, guard: string | undefined): ShiraseError | undefined {
  if (guard === "pageEvents") {
    const message = `This person has had ${LIMITS.pageEventsPerDay} events in 24 hours, after which a page can add none.`;
    return new ShiraseError("RATE_LIMITED", message, { retryAfter: 3600 });
  }
  if (guard === "signalsAtOnce") {
    const message = `With a copy for each journey that hears them, these events pass ${formatBytes(LIMITS.signalBytes)}. Nothing was stored. Send fewer at a time.`;
    return new ShiraseError("PAYLOAD_TOO_LARGE", message);
  }
  if (guard === "signalBacklog") {
    const message =
      "The team's journeys have too many events yet to act on. Nothing was stored. Try again in a minute.";
    return new ShiraseError("RATE_LIMITED", message, { retryAfter: 60 });
  }
  const { monthlySends, storageBytes } = app.limits;
  const room = `This does not fit ${trusted ? "" : `the ${PAGES_SHARE * 100}% that pages may use of `}the ${app.plan} plan's`;
  const details = { teamToUpgrade: app.teamId };
  if (guard === "monthlyEvents") {
    const message = `${room} ${monthlySends?.toLocaleString("en")} events a month. Nothing was stored. Wait for next month, or move to a larger plan.`;
    return new ShiraseError("MONTHLY_LIMIT_EXCEEDED", message, details);
  }
  if (guard !== "eventStorage") return undefined;
  const message = `${room} ${formatBytes(storageBytes ?? 0)} of stored events. Nothing was stored. Room returns as old events expire, or with a larger plan.`;
  return new ShiraseError("PLAN_LIMIT_EXCEEDED", message, details);
}

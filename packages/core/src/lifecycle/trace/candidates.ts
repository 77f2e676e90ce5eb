import { type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { beginningAt } from "../../delivery/store/batch-ranges.ts";
import { mayDeliverTo, mayDeliverToAny } from "../../delivery/store/deliveries.ts";
import { endpointRecipient, userRecipient } from "../../delivery/store/recipient-index.ts";
import { namedRecipients } from "../../delivery/store/recipient-schema.ts";
import { batches, FOR_MANY, notifications } from "../../delivery/store/schema.ts";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, rowsOf } from "../../platform/sql.ts";
import { nearestRuns } from "./reminders.ts";
import type { Subject } from "./subject.ts";

/** No index leads from a person to what was sent to many, so this many of those are looked through at a time. */
const FOR_MANY_SEARCHED = 400;
/** A send that is being planned is in no index yet. It is among the newest that are unfinished. */
const UNFINISHED_SEARCHED = 100;

interface Search {
  app: App;
  subject: Subject;
  /** Only ids below this one. */
  below: string;
  limit: number;
}

type Found = SQL<{ id: string; wanted: 0 | 1 }>;

/** A quick search of the text. It can be true of others too, who are sorted out later. */
function mentions({ userId, devices }: Subject): SQL {
  const names = [
    ...(userId === null ? [] : [userId]),
    ...devices.flatMap(({ id, endpoint }) => [`sub_${id}`, endpoint]),
  ];
  return sql`EXISTS (SELECT 1 FROM ${rowsOf(names.map((name) => JSON.stringify(name)))}
    WHERE instr(${notifications.source}, value))`;
}

/** A step that finds no device leaves no delivery. A run's id is `run_`, its journey's id, `_` and its number. */
function namesTheirRun({ journeys }: Subject): SQL {
  const runs = journeys.map(({ id }) => id.split("_").slice(1).map(Number));
  return sql`EXISTS (SELECT 1 FROM ${rowsOf(runs)} AS run WHERE ${notifications.source} ->> '$.journeyId' = run.value ->> 0
    AND instr(',' || trim(${notifications.source} -> '$.runs', '[]') || ',', ',' || (run.value ->> 1) || ','))`;
}

function sentToMany({ app, subject, below }: Search): Found {
  const { id, kind, source } = notifications;
  // A send to a device's user concerns it even if only their other devices got it.
  const siblings = subject.related.flatMap((device) => (device.userId === subject.userId ? device.id : []));
  const delivered = sql`EXISTS (SELECT 1 FROM ${batches}
    WHERE ${batches.notificationId} = ${id} AND ${mayDeliverToAny([...new Set([...subject.deviceIds, ...siblings])])})`;
  return sql`SELECT ${id} AS id, CASE
      WHEN ${kind} IN ('bulk', 'reminder') THEN ${delivered}
      WHEN ${kind} = 'journey' THEN ${delivered} OR ${namesTheirRun(subject)}
      WHEN ${source} ->> '$.audience.kind' = 'subscriptions' THEN ${delivered} OR ${mentions(subject)}
      WHEN ${source} ->> '$.audience.kind' NOT IN ('users', 'endpoints') THEN true
      ELSE ${delivered} OR ((${kind} = 'schedule' OR ${source} -> '$.audience.and' IS NOT NULL) AND ${mentions(subject)}) END AS wanted
    FROM ${notifications} INDEXED BY notifications_for_many
    WHERE ${notifications.appId} = ${app.id} AND ${id} < ${below} AND ${FOR_MANY}
    ORDER BY ${id} DESC LIMIT ${FOR_MANY_SEARCHED}`;
}

function sentToThemAlone({ app, subject, below, limit }: Search): Found {
  const pairs = [...subject.related, ...subject.devices.map(({ id }) => ({ id, userId: null }))];
  const [id, userId] = [sql`(pair.value ->> 'id')`, sql`(pair.value ->> 'userId')`];
  const ofOwner = mayDeliverTo(id, userId);
  const theirs =
    subject.kind === "user"
      ? ofOwner
      : sql`((${userId} = ${subject.userId} AND ${ofOwner}) OR ${mayDeliverToAny(subject.deviceIds)})`;
  return sql`SELECT DISTINCT ${batches.notificationId} AS id, true AS wanted
    FROM ${rowsOf(pairs)} AS pair CROSS JOIN ${beginningAt(app.id, id)}
    WHERE ${batches.notificationId} < ${below} AND ${theirs} ORDER BY 1 DESC LIMIT ${limit}`;
}

function namedWithoutDelivery({ app, subject: { userId, devices }, below, limit }: Search): Found {
  const { appId, recipient, notificationId } = namedRecipients;
  const names = devices.map(({ endpoint }) => endpointRecipient(endpoint));
  return sql`SELECT DISTINCT ${notificationId} AS id, true AS wanted FROM ${namedRecipients}
    WHERE ${appId} = ${app.id} AND ${among(recipient, userId === null ? names : [userRecipient(userId), ...names])}
      AND ${notificationId} < ${below} ORDER BY 1 DESC LIMIT ${limit}`;
}

function beingPlanned({ app, subject, below }: Search, now: number): Found {
  const { id, appId, finishedAt, dueAt } = notifications;
  return sql`SELECT ${id} AS id, CASE WHEN ${dueAt} <= ${now} THEN ${mentions(subject)} ELSE false END AS wanted
    FROM ${notifications} INDEXED BY notifications_finished
    WHERE ${finishedAt} IS NULL AND ${appId} = ${app.id} AND ${id} < ${below}
    ORDER BY ${id} DESC LIMIT ${UNFINISHED_SEARCHED}`;
}

function reminderRuns({ app, subject, below }: Search): Found {
  const { id, appId, occurrence } = notifications;
  return sql`SELECT ${id} AS id, true AS wanted FROM ${notifications} INDEXED BY notifications_occurrence
    WHERE ${appId} = ${app.id} AND ${occurrence} IS NOT NULL AND ${nearestRuns(subject.reminders)} AND ${id} < ${below}`;
}

/**
 * The newest notifications that may concern the subject. `searchedTo` is the lowest id down to which none is left out,
 * or null at the end of the log.
 */
export async function findCandidates(
  core: Core,
  search: Search,
): Promise<{ ids: string[]; searchedTo: string | null }> {
  const { limit } = search;
  const searches: [query: Found, fullAt?: number][] = [
    [sentToMany(search), FOR_MANY_SEARCHED],
    [sentToThemAlone(search), limit],
    [namedWithoutDelivery(search), limit],
    [beingPlanned(search, core.now())],
    [reminderRuns(search)],
  ];
  const { rows } = await transact(
    core,
    searches.map(([query]) => query),
  );
  const wanted = searches.flatMap(([query]) => rows(query).flatMap(({ id, wanted }) => (wanted ? id : [])));
  const ids = [...new Set(wanted)].sort().reverse();
  const ends = searches.flatMap(([query, fullAt]) => (fullAt && rows(query)[fullAt - 1]?.id) || []);
  const searchedTo = [...ends, ...ids.slice(limit - 1, limit)].sort().at(-1) ?? null;
  return { ids: ids.filter((id) => id >= (searchedTo ?? "")), searchedTo };
}

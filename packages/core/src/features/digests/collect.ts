import { LIMITS } from "@shirase/contract/limits";
import type { Digest } from "@shirase/contract/restraint";
import { and, gte, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Collected, Planning } from "../../delivery/plan/decide.ts";
import { queueFor } from "../../delivery/store/batches.ts";
import type { Verdict } from "../../delivery/store/policy.ts";
import type { SourcePage, Target } from "../../delivery/store/source.ts";
import { ensure, type Statement, transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import type { QueueName } from "../../platform/messages.ts";
import { among, bare, chunked, insertAll, rowsOf } from "../../platform/sql.ts";
import { due, returningWakes, waking } from "../../platform/wakes.ts";
import { ignoresQuietHours, readQuietUsers } from "./quiet-hours.ts";
import { type DigestRow, digestEvents, digestItems, digests } from "./schema.ts";

/** One message for one user, on its way into a digest. */
interface Joining {
  eventId: string;
  userId: string;
  digest: Digest;
  message: Message;
  /** One for each of the user's devices. */
  targets: Target[];
}

type Place = Pick<DigestRow, "id" | "leader">;

interface Places {
  /** By user and key. */
  open: Map<string, Place>;
  /** By user and event: where an earlier page, which had others of the user's devices, has put it. */
  taken: Map<string, Place>;
}

const pair = (userId: string, name: string): string => JSON.stringify([userId, name]);
const eventIdOf = (notificationId: string, { position = 0 }: Message): string => `${notificationId}.${position}`;
const isEvent = ({ digest, collected }: Message): boolean => digest !== undefined && !collected;

function toJoinings(notificationId: string, page: SourcePage, targets: Target[]): Joining[] {
  const joinings = new Map<string, Joining>();
  for (const target of targets) {
    const [{ userId }, message] = [target, page.messages[target.message] as Message];
    if (userId === null || !isEvent(message)) continue;
    const eventId = eventIdOf(notificationId, message);
    const fresh = { eventId, userId, digest: message.digest as Digest, message, targets: [] };
    const joining: Joining = joinings.get(pair(userId, eventId)) ?? fresh;
    joining.targets.push(target);
    joinings.set(pair(userId, eventId), joining);
  }
  return [...joinings.values()];
}

/** Joins the open digest of a `named` row that begins with a user id and a key. */
function isOpenDigest(appId: string): SQL {
  return sql`${digests.appId} = ${appId} AND ${digests.userId} = named.value ->> 0 AND ${digests.key} = named.value ->> 1`;
}

async function readPlaces(core: Core, appId: string, joinings: Joining[]): Promise<Places> {
  type Row = Place & { userId: string; name: string };
  const chunks = chunked(joinings.map(({ userId, digest, eventId }) => [userId, digest.key, eventId]));
  const open = chunks.map(
    (chunk) => sql<Row>`SELECT ${digests.id}, ${digests.leader}, ${digests.userId}, ${digests.key} AS name
      FROM ${rowsOf(chunk)} AS named CROSS JOIN ${digests} ON ${isOpenDigest(appId)}`,
  );
  const taken = chunks.map(
    (
      chunk,
    ) => sql<Row>`SELECT ${digestItems.digestId} AS id, ${digests.leader}, ${digestItems.userId}, ${digestItems.eventId} AS name
      FROM ${rowsOf(chunk)} AS named CROSS JOIN ${digestItems} ON ${digestItems.appId} = ${appId}
        AND ${digestItems.eventId} = named.value ->> 2 AND ${digestItems.userId} = named.value ->> 0
      LEFT JOIN ${digests} ON ${digests.id} = ${digestItems.digestId}`,
  );
  const { rows } = await transact(core, [...open, ...taken]);
  const byName = (queries: SQL<Row>[]): Map<string, Place> =>
    new Map(queries.flatMap(rows).map((row) => [pair(row.userId, row.name), row]));
  return { open: byName(open), taken: byName(taken) };
}

/** Of two planners that open one digest, or of a planner and the digest's closing, the second decides again. */
function ensureStillOpen(appId: string, joinings: Joining[], { open }: Places): Statement[] {
  const expected = joinings.map(({ userId, digest: { key } }) => [
    userId,
    key,
    open.get(pair(userId, key))?.id ?? null,
  ]);
  const stored = sql`SELECT ${digests.id} FROM ${digests} WHERE ${isOpenDigest(appId)}`;
  return chunked(expected).map((chunk) =>
    ensure(
      "digestsUnchanged",
      sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(chunk)} AS named WHERE (${stored}) IS NOT named.value ->> 2)`,
    ),
  );
}

function openDigest(core: Core, appId: string, joining: Joining, leads: boolean, queue: QueueName): DigestRow {
  const { userId, eventId, digest } = joining;
  const closesAt = core.now() + digest.window * 1000;
  return {
    ...{ id: newId("ntf", closesAt), appId, userId, key: digest.key, events: 0, leader: leads ? eventId : null },
    ...due(core, closesAt),
    queue,
  };
}

function addItems(
  core: Core,
  { app, notification }: Planning,
  joined: (Joining & { digestId: string })[],
): Statement[] {
  const appId = app.id;
  const events = [...new Map(joined.map((joining) => [joining.eventId, joining])).values()].map(
    ({ eventId, message, targets }) => ({
      ...{ appId, id: eventId, notificationId: notification.id, acceptedAt: notification.createdAt, message },
      startAt: (targets[0] as Target).startAt,
    }),
  );
  const items = joined.map(({ eventId, userId, digestId }) => ({ appId, eventId, userId, digestId }));
  const added = [...Map.groupBy(items, ({ digestId }) => digestId)].map(([id, own]) => [id, own.length]);
  const ids = added.map(([id]) => id as string);
  return [
    ...chunked(events).map((chunk) => sql`${insertAll(digestEvents, chunk)} WHERE true ON CONFLICT DO NOTHING`),
    ...chunked(items).map((chunk) => insertAll(digestItems, chunk)),
    sql`UPDATE ${digests} SET ${bare(digests.events)} = ${digests.events} + (added.value ->> 1)
      FROM ${rowsOf(added)} AS added WHERE ${digests.id} = added.value ->> 0`,
    core.db
      .update(digests)
      .set({ key: null, ...due(core, core.now()) })
      .where(and(among(digests.id, ids), gte(digests.events, LIMITS.digestEvents), isNotNull(digests.key)))
      .returning(waking(digests, "digest")),
  ];
}

/** A digest that closed between two pages of an event left its item, so that the later page would not count it again. */
function dropClosedItems(appId: string, eventId: string): Statement[] {
  const ofEvent = sql`${digestItems.appId} = ${appId} AND ${digestItems.eventId} = ${eventId}`;
  return [
    sql`DELETE FROM ${digestItems}
      WHERE ${ofEvent} AND NOT EXISTS (SELECT 1 FROM ${digests} WHERE ${digests.id} = ${digestItems.digestId})`,
    sql`DELETE FROM ${digestEvents} WHERE ${digestEvents.appId} = ${appId} AND ${digestEvents.id} = ${eventId}
      AND NOT EXISTS (SELECT 1 FROM ${digestItems} WHERE ${ofEvent})`,
  ];
}

/** Puts a page's messages into their users' digests, in the page's own transaction, so that each is in exactly one. */
export async function collectDigests(
  core: Core,
  planning: Planning,
  page: SourcePage,
  targets: Target[],
): Promise<Collected> {
  const { app, notification } = planning;
  const verdicts = new Map<Target, Verdict>();
  const [shared] = page.messages;
  if (!shared || !page.messages.some(isEvent)) return { verdicts, writes: [] };

  const joinings = toJoinings(notification.id, page, targets);
  const places = await readPlaces(core, app.id, joinings);
  const guards = ensureStillOpen(app.id, joinings, places);
  const mayLead = joinings.filter(({ userId, digest }) => digest.leading && !places.open.has(pair(userId, digest.key)));
  // A first push that waited for the morning would arrive together with the closing one.
  const quiet = await readQuietUsers(core, app, [...new Set(mayLead.map(({ userId }) => userId))]);

  const opened: DigestRow[] = [];
  const joined: (Joining & { digestId: string })[] = [];
  for (const joining of joinings) {
    const { userId, eventId, digest, message } = joining;
    const earlier = places.taken.get(pair(userId, eventId));
    let place = earlier ?? places.open.get(pair(userId, digest.key));
    if (!place) {
      const leads = digest.leading === true && (ignoresQuietHours(message) || !quiet.has(userId));
      const row = openDigest(core, app.id, joining, leads, queueFor(joinings.length));
      opened.push(row);
      places.open.set(pair(userId, digest.key), row);
      place = row;
    }
    if (!earlier) joined.push({ ...joining, digestId: place.id });
    if (place.leader === eventId) continue;
    for (const target of joining.targets) verdicts.set(target, { action: "skip", code: "digested", detail: place.id });
  }
  const isLastOfShared = page.next === null && shared.position === undefined;
  return {
    verdicts,
    writes: [
      ...guards,
      ...chunked(opened).map((chunk) => sql`${insertAll(digests, chunk)} ${returningWakes(digests, "digest")}`),
      ...(joined.length > 0 ? addItems(core, planning, joined) : []),
      ...(isLastOfShared ? dropClosedItems(app.id, eventIdOf(notification.id, shared)) : []),
    ],
  };
}

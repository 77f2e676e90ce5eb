import { and, or, type SQL, sql } from "drizzle-orm";
import { erasedKey, isErasedKey } from "../../delivery/accept/erased-keys.ts";
import { notifications } from "../../delivery/store/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { returningWakes } from "../../platform/wakes.ts";
import { ERASED_MESSAGE, type ErasedUser, type Erasure } from "./erasure.ts";
import { listHas, withItem, withoutItems } from "./json-lists.ts";

/** Whose names are taken out. */
export interface Names {
  user?: ErasedUser;
  endpoints: string[];
  /** Such as `sub_7`. */
  subscriptionIds?: string[];
}

/** A notification's source can be a megabyte. */
export const NOTIFICATIONS_PER_STEP = 50;

const { source } = notifications;
const USER_IDS = "$.audience.userIds";
const ENDPOINTS = "$.audience.endpoints";
const SUBSCRIPTION_IDS = "$.audience.subscriptionIds";
const EXCEPTED = "$.audience.exceptUserIds";

function setSource(selected: SQL, condition: SQL, value: SQL): Statement {
  return sql`UPDATE ${notifications} SET ${bare(source)} = ${value} WHERE ${selected} AND ${condition}`;
}

/** A search of the source's text, which passes over most notifications without taking them apart. */
function mayName({ user, endpoints, subscriptionIds = [] }: Names): SQL {
  const quoted = [...(user ? [user.id] : []), ...endpoints, ...subscriptionIds].map((name) => JSON.stringify(name));
  return sql`EXISTS (SELECT 1 FROM ${rowsOf(quoted)} AS name WHERE instr(${source}, name.value))`;
}

function hasSendTo(userId: string): SQL {
  return sql`EXISTS (SELECT 1 FROM json_each(${source}, '$.sends') AS send WHERE send.value ->> 'userId' = ${userId})`;
}

function namesUser(userId: string): SQL {
  return sql`${or(listHas(source, USER_IDS, [userId]), listHas(source, EXCEPTED, [userId]), hasSendTo(userId))}`;
}

export function names(erased: Names): SQL {
  const { user, endpoints, subscriptionIds } = erased;
  const exactly = or(
    user && namesUser(user.id),
    listHas(source, ENDPOINTS, endpoints),
    subscriptionIds && listHas(source, SUBSCRIPTION_IDS, subscriptionIds),
  );
  return sql`CASE WHEN ${mayName(erased)} THEN ${exactly} END`;
}

function removeUser(selected: SQL, { id, hash }: ErasedUser): Statement[] {
  const exceptErased = withItem(sql`${source} -> '$.audience.exceptErased'`, hash);
  // Each send keeps its place, which the planner's cursor counts.
  const sends = sql`SELECT json_group_array(json(iif(send.value ->> 'userId' = ${id},
      json_set(send.value, '$.userId', '', '$.message', json(${ERASED_MESSAGE})), send.value)))
    FROM json_each(${source}, '$.sends') AS send`;
  return [
    setSource(selected, listHas(source, USER_IDS, [id]), withoutItems(source, USER_IDS, [id])),
    setSource(
      selected,
      listHas(source, EXCEPTED, [id]),
      sql`json_set(${withoutItems(source, EXCEPTED, [id])}, '$.audience.exceptErased', ${exceptErased})`,
    ),
    setSource(selected, hasSendTo(id), sql`json_set(${source}, '$.sends', json((${sends})))`),
  ];
}

/** Callers make keys from their own ids, as in `welcome-ana`. */
async function hashKeys(rows: { id: string; key: string | null }[]): Promise<Statement> {
  const hashed: string[][] = [];
  for (const { id, key } of rows) if (key !== null && !isErasedKey(key)) hashed.push([id, await erasedKey(key)]);
  return sql`UPDATE OR IGNORE ${notifications} SET ${bare(notifications.idempotencyKey)} = hashed.value ->> 1
    FROM ${rowsOf(hashed)} AS hashed WHERE ${notifications.id} = hashed.value ->> 0`;
}

/**
 * Takes the names out of those of the notifications that have them, with any text that was for them alone. A list of
 * recipients that becomes empty stays a list, and so means nobody.
 */
export async function scrubNotifications(erasure: Erasure, ids: string[], erased: Names): Promise<Statement[]> {
  const { user, endpoints, subscriptionIds = [] } = erased;
  const { id, message, answer, revision, idempotencyKey } = notifications;
  const rows = await erasure.read(sql<{ id: string; key: string | null }>`
    SELECT ${id}, ${idempotencyKey} AS key FROM ${notifications} WHERE ${and(among(id, ids), names(erased))}`);
  if (rows.length === 0) return [];

  const found = rows.map((row) => row.id);
  const selected = among(id, found);
  const recipients = sql`coalesce(json_array_length(${source}, ${USER_IDS}), json_array_length(${source}, ${ENDPOINTS}),
    json_array_length(${source}, ${SUBSCRIPTION_IDS}))`;
  return [
    ...(user ? removeUser(selected, user) : []),
    ...Object.entries({ [ENDPOINTS]: endpoints, [SUBSCRIPTION_IDS]: subscriptionIds }).map(([path, items]) =>
      setSource(selected, listHas(source, path, items), withoutItems(source, path, items)),
    ),
    await hashKeys(rows),
    // The revision stops a planner or an edit that read the names from writing them back.
    sql`UPDATE ${notifications} SET ${bare(message)} = iif(${recipients} = 0, ${ERASED_MESSAGE}, ${message}),
        ${bare(answer)} = json_remove(${answer}, '$.warnings'), ${bare(revision)} = ${revision} + 1
      WHERE ${selected} ${returningWakes(notifications, "plan")}`,
  ];
}

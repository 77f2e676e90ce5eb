import type { ExpandedFilter, Filter } from "@shirase/contract/filters";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { selectAll } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { chunked, rowsOf } from "../platform/sql.ts";
import { expandStored, readDefinitions } from "./expand-filter.ts";
import { filterSql } from "./filter-sql.ts";
import { device, user } from "./indexes.ts";
import { subscriptions, users } from "./schema.ts";

/** With a `userId` the question is about the user, whatever the `subscriptionId`. */
export interface Person {
  userId?: string | null;
  subscriptionId?: number | null;
}

export interface Question extends Person {
  filter: Filter;
}

const PEOPLE_PER_STATEMENT = 1000;
const STATEMENTS_PER_BATCH = 50;

/** Whether `condition` holds on any active device of the user. With none, it is asked once, of a device of nulls. */
export function onAnyDevice(appId: string, userId: SQLWrapper, condition: SQL): SQL {
  return sql`EXISTS (SELECT 1 FROM (SELECT 1) LEFT JOIN ${subscriptions} AS ${device}
    ON ${device.appId} = ${appId} AND ${device.userId} = ${userId} AND +${device.inactiveReason} IS NULL
    WHERE ${condition})`;
}

type Asked = [position: number, id: string | number | null | undefined];
type Matches = SQL<{ position: number }>;

const [POSITION, ID] = [sql`(asked.value ->> 0)`, sql`(asked.value ->> 1)`];

function matchingUsers(core: Core, appId: string, filter: ExpandedFilter, asked: Asked[]): Matches {
  return sql`SELECT ${POSITION} AS position FROM ${rowsOf(asked)} AS asked
    LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${appId} AND ${user.id} = ${ID}
    WHERE ${onAnyDevice(appId, ID, filterSql({ appId, userId: ID, now: core.now() }, filter))}`;
}

function matchingDevices(core: Core, appId: string, filter: ExpandedFilter, asked: Asked[]): Matches {
  return sql`SELECT ${POSITION} AS position FROM ${rowsOf(asked)} AS asked
    LEFT JOIN ${subscriptions} AS ${device} ON ${device.id} = ${ID} AND +${device.appId} = ${appId}
    LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${device.appId} AND ${user.id} = ${device.userId}
    WHERE ${filterSql({ appId, userId: device.userId, now: core.now() }, filter)}`;
}

/**
 * Whether each person matches their filter now, in the order asked. Those who share a filter share a statement.
 * Of a person who does not exist, everything is missing.
 */
export async function askFilters(core: Core, appId: string, questions: Question[]): Promise<boolean[]> {
  const numbered = questions.map((question, position) => ({ ...question, position }));
  const groups = [...Map.groupBy(numbered, ({ filter, userId }) => JSON.stringify([!userId, filter])).values()];
  const first = (group: Question[]): Question => group[0] as Question;
  const definitions = await readDefinitions(
    core,
    appId,
    groups.map((group) => first(group).filter),
  );
  const statements = groups.flatMap((group) => {
    const filter = expandStored(definitions, first(group).filter);
    const matching = first(group).userId ? matchingUsers : matchingDevices;
    const asked = group.map(({ position, userId, subscriptionId }): Asked => [position, userId || subscriptionId]);
    return chunked(asked, PEOPLE_PER_STATEMENT).map((part) => matching(core, appId, filter, part));
  });
  const matched = new Set<number>();
  for (const batch of chunked(statements, STATEMENTS_PER_BATCH, () => 1))
    for (const { position } of await selectAll(core, batch)) matched.add(position);
  return questions.map((_, position) => matched.has(position));
}

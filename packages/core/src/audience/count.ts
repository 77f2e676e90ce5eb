import type { ExpandedFilter } from "@shirase/contract/filters";
import { type SQL, sql } from "drizzle-orm";
import { apps, audienceCounts } from "../apps/schema.ts";
import type { Core } from "../platform/core.ts";
import { chunked } from "../platform/sql.ts";
import type { Audience } from "./audience.ts";
import {
  DEVICE_AND_USER,
  deviceCandidates,
  deviceSelected,
  deviceWanted,
  joinUser,
  type OpenWalk,
  userCandidates,
  userWanted,
  type Walk,
} from "./conditions.ts";
import { device, user } from "./indexes.ts";
import { eventKeys, subscriptions, users } from "./schema.ts";
import { leadWithRarestTag, openNewWalk } from "./walk.ts";

/** Every other tenant of the database waits while a page is counted. */
const CANDIDATES_PER_PAGE = 5000;
const NAMES_PER_PAGE = 1000;
/** After this many the pages double in size, so that ten million devices take under 300 of a request's 1,000 queries. */
const PAGES_OF_A_SIZE = 50;
/** A filter costs more for each candidate, so this many more of its pages keep the first size: a million devices. */
const FURTHER_SMALL_PAGES = 150;
/** A longer filter starts with smaller pages. */
const CONDITIONS_OF_A_FULL_PAGE = 10;
const SMALLEST_PAGE = 1250;

function conditionsIn(filter: ExpandedFilter): number {
  const inner = "all" in filter ? filter.all : "any" in filter ? filter.any : "not" in filter && [filter.not];
  return inner ? inner.reduce((sum, each) => sum + conditionsIn(each), 0) : 1;
}

export function firstPageSize({ filter }: OpenWalk): number {
  const share = filter ? Math.min(1, CONDITIONS_OF_A_FULL_PAGE / conditionsIn(filter)) : 1;
  return Math.max(SMALLEST_PAGE, Math.floor(CANDIDATES_PER_PAGE * share));
}

/** What is counted: those of an audience's candidates, joined to their rows, of which a condition holds. */
interface Count<Id> {
  candidates(audience: Audience, after: Id): SQL;
  start: Id;
  join: SQL;
  counts: SQL;
}

async function sumPages<Id>(
  core: Core,
  walk: OpenWalk,
  { candidates, start, join, counts }: Count<Id>,
): Promise<number> {
  const { audience, filter } = walk;
  let [total, after] = [0, start];
  for (let page = filter ? -FURTHER_SMALL_PAGES : 0; ; page++) {
    const size = firstPageSize(walk) * 2 ** Math.max(0, Math.floor(page / PAGES_OF_A_SIZE));
    const { read, last, counted } = await core.db.get<{ read: number; last: Id; counted: number }>(sql`
      SELECT count(*) AS read, max(candidate.id) AS last, count(*) FILTER (WHERE ${counts}) AS counted
      FROM (${candidates(audience, after)} ORDER BY 1 LIMIT ${size}) AS candidate ${join}`);
    total += counted;
    if (read < size) return total;
    after = last;
  }
}

/** A short list of names is left to the caller's own query. Anything larger is counted here, a page at a time. */
async function toSql<Id>(core: Core, walk: OpenWalk, count: Count<Id>): Promise<SQL<number>> {
  const { audience } = walk;
  const { candidates, start, join, counts } = count;
  const whole = (part: Audience): SQL<number> =>
    sql`(SELECT count(*) FROM (${candidates(part, start)}) AS candidate ${join} WHERE ${counts})`;
  if (audience.kind === "endpoints") return whole(audience);
  if (audience.kind !== "users") return sql`${await sumPages(core, walk, count)}`;
  // Two long filters in one statement could pass D1's limit on its length.
  if (audience.userIds.length <= NAMES_PER_PAGE && !walk.filter) return whole(audience);
  let total = 0;
  for (const userIds of chunked(audience.userIds, NAMES_PER_PAGE))
    total += await evaluate(core, whole({ ...audience, userIds }));
  return sql`${total}`;
}

async function evaluate(core: Core, count: SQL<number>): Promise<number> {
  return (await core.db.get<{ total: number }>(sql`SELECT ${count} AS total`)).total;
}

function isNewTo(appId: string, recipient: SQL, eventKey: string | undefined): SQL {
  if (eventKey === undefined) return sql`true`;
  return sql`NOT EXISTS (SELECT 1 FROM ${eventKeys} WHERE ${eventKeys.appId} = ${appId}
    AND ${eventKeys.recipient} = ${recipient} AND ${eventKeys.eventKey} = ${eventKey})`;
}

function countDeviceRows(core: Core, walk: OpenWalk, eventKey?: string, only = sql`true`): Promise<SQL<number>> {
  const recipient = sql`coalesce('user:' || ${device.userId}, 'device:' || ${device.id})`;
  return toSql<number>(core, walk, {
    candidates: (audience, after) => deviceCandidates({ ...walk, audience }, after),
    start: 0,
    join: DEVICE_AND_USER,
    counts: sql`${deviceWanted(walk)} AND ${isNewTo(walk.appId, recipient, eventKey)} AND ${only}`,
  });
}

export function activeDevices(appId: string): SQL<number> {
  return sql`(SELECT coalesce(sum(${audienceCounts.active}), 0) FROM ${audienceCounts}
    WHERE ${audienceCounts.appId} = ${appId})`;
}

/** The devices that the walk would reach now, less those that have had `eventKey`. "Everyone" is read from counters. */
export async function countDevices(core: Core, named: Walk, eventKey?: string): Promise<SQL<number>> {
  const walk = await openNewWalk(core, named);
  const { appId, audience } = walk;
  if (audience.kind !== "everyone" || audience.onlyLocales || eventKey !== undefined)
    return countDeviceRows(core, walk, eventKey);
  const userIds = [...new Set(audience.exceptUserIds)];
  const excepted = await countDeviceRows(core, { ...walk, audience: { kind: "users", userIds } });
  return sql`(${activeDevices(appId)} - ${excepted})`;
}

/** A user's devices can lie on several pages, so only the first of them that the audience holds stands for the user. */
function isFirstOfItsUser(walk: OpenWalk): SQL {
  // The inner `device` and `user` hide the outer ones, so the candidate's user is looked up again.
  const userId = sql`(SELECT ${subscriptions.userId} FROM ${subscriptions} WHERE ${subscriptions.id} = candidate.id)`;
  return sql`${device.userId} IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM ${subscriptions} AS ${device} INDEXED BY subscriptions_user
    LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${device.appId} AND ${user.id} = ${device.userId}
    WHERE ${device.appId} = ${walk.appId} AND ${device.userId} = ${userId} AND ${device.id} < candidate.id
      AND ${deviceSelected(walk)} AND ${deviceWanted(walk)})`;
}

/** The same for the users who would get an inbox entry. A user who is named for the first time counts too. */
export async function countUsers(core: Core, named: Walk, eventKey?: string): Promise<SQL<number>> {
  const walk = await openNewWalk(core, named);
  const { appId, audience } = walk;
  if (!userCandidates(walk, "")) return countDeviceRows(core, walk, eventKey, isFirstOfItsUser(walk));
  if (audience.kind === "everyone" && !audience.onlyLocales && !audience.exceptUserIds && eventKey === undefined)
    return sql`(SELECT ${apps.userCount} FROM ${apps} WHERE ${apps.id} = ${appId})`;
  return toSql<string>(core, walk, {
    candidates: (part, after) => userCandidates({ appId, audience: part }, after) as SQL,
    start: "",
    join: joinUser(appId),
    counts: sql`${userWanted(walk)} AND ${isNewTo(appId, sql`'user:' || candidate.id`, eventKey)}`,
  });
}

export async function countAudience(core: Core, appId: string, audience: Audience): Promise<number> {
  const walk = { appId, audience: await leadWithRarestTag(core, appId, audience) };
  return evaluate(core, await countDevices(core, walk));
}

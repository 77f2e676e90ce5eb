import { type SQL, sql } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { rowsOf } from "../platform/sql.ts";
import { type Audience, filtersOf } from "./audience.ts";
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
import { byHash } from "./erased.ts";
import { expandStored, expandTo, readDefinitions } from "./expand-filter.ts";
import { device, tagLabel, user } from "./indexes.ts";
import { recipientZoneSql } from "./recipient.ts";
import { subscriptionLabels } from "./schema.ts";

export interface Candidate<Id> {
  id: Id;
  userId: string | null;
  timezone: string | null;
  createdAt: number;
  wanted: 0 | 1;
}

/** For an audience that a request names. It throws the 400 for a filter or segment at fault. */
export async function openNewWalk(core: Core, walk: Walk): Promise<OpenWalk> {
  return { ...walk, filter: await expandTo(core, walk.appId, walk.audience.and), now: core.now() };
}

/** Each page opens its walk anew, so it follows a segment as that is then. */
async function openWalk(core: Core, walk: Walk): Promise<OpenWalk> {
  const filters = filtersOf(walk.audience.and);
  const definitions = await readDefinitions(core, walk.appId, filters);
  const all = filters.map((filter) => expandStored(definitions, filter));
  return { ...walk, filter: all.length > 0 ? { all } : undefined, now: core.now() };
}

/** Those of the users whom the audience excepted before they were erased. SQL cannot tell: only a hash is left. */
async function exceptedBeforeErasure(
  core: Core,
  { appId, audience }: Walk,
  userIds: string[],
): Promise<Set<string | null>> {
  if (!audience.exceptErased) return new Set();
  const hashes = await byHash(core, appId, "user", userIds);
  return new Set(audience.exceptErased.flatMap((hash) => hashes.get(hash) ?? []));
}

async function readPage<Id>(core: Core, walk: Walk, query: SQL): Promise<Candidate<Id>[]> {
  const page = await core.db.all<Candidate<Id>>(query);
  const userIds = page.flatMap(({ userId, wanted }) => (wanted && userId) || []);
  const excepted = await exceptedBeforeErasure(core, walk, userIds);
  return page.map((candidate) => (excepted.has(candidate.userId) ? { ...candidate, wanted: 0 } : candidate));
}

/** A full page means that there may be more. */
export async function walkDevices(
  core: Core,
  stored: Walk,
  after: number,
  limit: number,
): Promise<Candidate<number>[]> {
  const walk = await openWalk(core, stored);
  const query = sql`SELECT ${device.id}, ${device.userId}, ${device.createdAt},
      ${recipientZoneSql(device, user)} AS timezone, ${deviceWanted(walk)} AS wanted
    FROM (${deviceCandidates(walk, after)} ORDER BY 1 LIMIT ${limit}) AS candidate ${DEVICE_AND_USER}`;
  // D1 would count each row once more for sorting it.
  return (await readPage<number>(core, walk, query)).sort((a, b) => a.id - b.id);
}

/** Those of the devices that the audience holds now. */
export async function devicesInAudience(
  core: Core,
  appId: string,
  audience: Audience,
  ids: number[],
): Promise<number[]> {
  const walk = await openWalk(core, { appId, audience });
  const query = sql`SELECT ${device.id}, ${device.userId}, ${deviceSelected(walk)} AND ${deviceWanted(walk)} AS wanted
    FROM (SELECT value AS id FROM ${rowsOf(ids)}) AS candidate ${DEVICE_AND_USER}`;
  return (await readPage<number>(core, walk, query)).filter(({ wanted }) => wanted).map(({ id }) => id);
}

export async function walkUsers(core: Core, stored: Walk, after: string, limit: number): Promise<Candidate<string>[]> {
  const candidates = userCandidates(stored, after);
  if (!candidates) return [];
  const walk = await openWalk(core, stored);
  const query = sql`SELECT candidate.id, ${user.id} AS userId, ${user.createdAt},
      ${recipientZoneSql(null, user)} AS timezone, ${user.id} IS NOT NULL AND ${userWanted(walk)} AS wanted
    FROM (${candidates} ORDER BY 1 LIMIT ${limit}) AS candidate ${joinUser(walk.appId)}
    ORDER BY candidate.id`;
  return readPage(core, walk, query);
}

/** Enough to tell a rare tag from a common one, without counting a common one to its end. */
const RARITY_SAMPLE = 5000;

export async function leadWithRarestTag(core: Core, appId: string, audience: Audience): Promise<Audience> {
  if (audience.kind !== "tags" || !audience.all || audience.all.length < 2) return audience;
  const rows = await core.db.all<{ tag: string }>(sql`
    SELECT value AS tag FROM ${rowsOf(audience.all)} ORDER BY
      (SELECT count(*) FROM (SELECT 1 FROM ${subscriptionLabels} WHERE ${subscriptionLabels.appId} = ${appId}
        AND ${subscriptionLabels.label} = ${tagLabel("")} || value LIMIT ${RARITY_SAMPLE}))`);
  return { ...audience, all: rows.map(({ tag }) => tag) };
}

import { and, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { apps, audienceCounts } from "../apps/schema.ts";
import type { Core } from "../platform/core.ts";
import { among, rowsOf } from "../platform/sql.ts";
import type { Audience, TagFilter } from "./audience.ts";
import { byHash } from "./erased.ts";
import { device, devicesAt, devicesOf, tagLabel, topicLabel } from "./indexes.ts";
import { inboxLocaleSql, pushLocaleSql, recipientZoneSql } from "./recipient.ts";
import { eventKeys, subscriptionLabels, subscriptions, users, userTags } from "./schema.ts";

/**
 * An audience is walked in two steps. An index gives a page of candidates, and a condition says which of them are
 * wanted. So a page reads a bounded number of rows, however few of them match.
 */
export interface Walk {
  appId: string;
  audience: Audience;
  /** With an inbox the user's language comes before the device's, so that entry and push go to the same people. */
  inbox?: boolean;
  maxSubscriptionId?: number;
}

export interface Candidate<Id> {
  id: Id;
  userId: string | null;
  timezone: string | null;
  createdAt: number;
  wanted: 0 | 1;
}

const user = alias(users, "u");

/** The tags whose index holds every match, if there are such. */
function leadingTags({ all, any }: TagFilter): string[] | undefined {
  return all?.slice(0, 1) ?? any;
}

function labelled(appId: string, labels: string[]): SQL {
  return sql`${subscriptionLabels}
    WHERE ${subscriptionLabels.appId} = ${appId} AND ${among(subscriptionLabels.label, labels)}`;
}

function deviceCandidates({ appId, audience }: Walk, after: number): SQL {
  const { subscriptionId } = subscriptionLabels;
  const withLabel = (labels: string[]): SQL =>
    sql`SELECT ${subscriptionId} AS id FROM ${labelled(appId, labels)} AND ${subscriptionId} > ${after}`;
  const later = sql`WHERE +${device.id} > ${after}`;
  if (audience.kind === "endpoints") return sql`${devicesAt(appId, audience.endpoints)} ${later}`;
  if (audience.kind === "users") return sql`${devicesOf(appId, audience.userIds)} ${later}`;
  if (audience.kind === "topics") return withLabel(audience.topics.map(topicLabel));
  const tags = audience.kind === "tags" && leadingTags(audience);
  if (tags) return withLabel(tags.map(tagLabel));
  return sql`SELECT ${subscriptions.id} FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.id} > ${after}`;
}

/** Undefined where the audience names devices only. */
function userCandidates({ appId, audience }: Walk, after: string): SQL | undefined {
  if (audience.kind === "endpoints" || audience.kind === "topics") return undefined;
  if (audience.kind === "users") return sql`SELECT value AS id FROM ${rowsOf(audience.userIds)} WHERE value > ${after}`;
  const tags = audience.kind === "tags" && leadingTags(audience);
  if (!tags) return sql`SELECT ${users.id} FROM ${users} WHERE ${users.appId} = ${appId} AND ${users.id} > ${after}`;
  return sql`SELECT ${userTags.userId} AS id FROM ${userTags}
    WHERE ${userTags.appId} = ${appId} AND ${among(userTags.tag, tags)} AND ${userTags.userId} > ${after}`;
}

/** `held` counts how many of a list of tags the candidate has. */
function narrowing(audience: Audience, userId: SQL, locale: SQL, held: (tags: string[]) => SQL): SQL | undefined {
  const { exceptUserIds, onlyLocales } = audience;
  const { all, any, none }: TagFilter = audience.kind === "tags" ? audience : {};
  return and(
    all && sql`${held(all)} = ${new Set(all).size}`,
    any && sql`${held(any)} > 0`,
    none && sql`${held(none)} = 0`,
    exceptUserIds && sql`NOT ${among(sql`coalesce(${userId}, '')`, exceptUserIds)}`,
    onlyLocales && sql`EXISTS (SELECT 1 FROM ${rowsOf(onlyLocales)} WHERE instr(${locale} || '-', value || '-') = 1)`,
  );
}

function deviceWanted({ appId, audience, inbox, maxSubscriptionId }: Walk): SQL {
  const held = (tags: string[]): SQL =>
    sql`(SELECT count(*) FROM ${labelled(appId, tags.map(tagLabel))}
      AND ${subscriptionLabels.subscriptionId} = ${device.id})`;
  const locale = (inbox ? inboxLocaleSql : pushLocaleSql)(device, user);
  return sql`${and(
    sql`${device.inactiveReason} IS NULL`,
    maxSubscriptionId === undefined ? undefined : sql`${device.id} <= ${maxSubscriptionId}`,
    narrowing(audience, sql`${device.userId}`, locale, held),
  )}`;
}

function userWanted({ audience }: Walk): SQL {
  const held = (tags: string[]): SQL =>
    sql`(SELECT count(*) FROM json_each(${user.tags}) AS own WHERE ${among(sql`own.value`, tags)})`;
  return narrowing(audience, sql`candidate.id`, inboxLocaleSql(null, user), held) ?? sql`true`;
}

const DEVICE_AND_USER = sql`CROSS JOIN ${subscriptions} AS ${device} ON ${device.id} = candidate.id
  LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${device.appId} AND ${user.id} = ${device.userId}`;

function joinUser(appId: string): SQL {
  return sql`LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${appId} AND ${user.id} = candidate.id`;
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

/** A full page means that there may be more. A device can come twice, once for each label that it matches. */
export function walkDevices(core: Core, walk: Walk, after: number, limit: number): Promise<Candidate<number>[]> {
  const query = sql`SELECT ${device.id}, ${device.userId}, ${device.createdAt},
      ${recipientZoneSql(device, user)} AS timezone, ${deviceWanted(walk)} AS wanted
    FROM (${deviceCandidates(walk, after)} ORDER BY 1 LIMIT ${limit}) AS candidate ${DEVICE_AND_USER}
    ORDER BY candidate.id`;
  return readPage(core, walk, query);
}

/** For one device, what `deviceCandidates` finds by an index. `narrowing` checks tags in full. */
function deviceSelected({ appId, audience }: Walk): SQL {
  if (audience.kind === "endpoints") return among(device.endpoint, audience.endpoints);
  if (audience.kind === "users") return among(device.userId, audience.userIds);
  if (audience.kind !== "topics") return sql`true`;
  return sql`EXISTS (SELECT 1 FROM ${labelled(appId, audience.topics.map(topicLabel))}
    AND ${subscriptionLabels.subscriptionId} = ${device.id})`;
}

/** Those of the devices that the audience holds now. */
export async function devicesInAudience(
  core: Core,
  appId: string,
  audience: Audience,
  ids: number[],
): Promise<number[]> {
  const walk = { appId, audience };
  const query = sql`SELECT ${device.id}, ${device.userId}, ${deviceSelected(walk)} AND ${deviceWanted(walk)} AS wanted
    FROM (SELECT value AS id FROM ${rowsOf(ids)}) AS candidate ${DEVICE_AND_USER}`;
  return (await readPage<number>(core, walk, query)).filter(({ wanted }) => wanted).map(({ id }) => id);
}

export async function walkUsers(core: Core, walk: Walk, after: string, limit: number): Promise<Candidate<string>[]> {
  const candidates = userCandidates(walk, after);
  if (!candidates) return [];
  const query = sql`SELECT candidate.id, ${user.id} AS userId, ${user.createdAt},
      ${recipientZoneSql(null, user)} AS timezone, ${user.id} IS NOT NULL AND ${userWanted(walk)} AS wanted
    FROM (${candidates} ORDER BY 1 LIMIT ${limit}) AS candidate ${joinUser(walk.appId)}
    ORDER BY candidate.id`;
  return readPage(core, walk, query);
}

function isNewTo(appId: string, recipient: SQL, eventKey: string | undefined): SQL {
  if (eventKey === undefined) return sql`true`;
  return sql`NOT EXISTS (SELECT 1 FROM ${eventKeys} WHERE ${eventKeys.appId} = ${appId}
    AND ${eventKeys.recipient} = ${recipient} AND ${eventKeys.eventKey} = ${eventKey})`;
}

function countDeviceRows(walk: Walk, what: SQL, eventKey: string | undefined): SQL<number> {
  const isNew = isNewTo(walk.appId, sql`coalesce('user:' || ${device.userId}, 'device:' || ${device.id})`, eventKey);
  return sql`(SELECT count(DISTINCT ${what}) FROM (${deviceCandidates(walk, 0)}) AS candidate ${DEVICE_AND_USER}
    WHERE ${deviceWanted(walk)} AND ${isNew})`;
}

/** The devices that the walk would reach now, less those that have had `eventKey`. "Everyone" is read from counters. */
export function countDevices(walk: Walk, eventKey?: string): SQL<number> {
  const { appId, audience } = walk;
  if (audience.kind !== "everyone" || audience.onlyLocales || eventKey !== undefined)
    return countDeviceRows(walk, sql`${device.id}`, eventKey);
  const excepted = countDeviceRows(
    { appId, audience: { kind: "users", userIds: audience.exceptUserIds ?? [] } },
    sql`${device.id}`,
    undefined,
  );
  return sql`((SELECT coalesce(sum(${audienceCounts.active}), 0) FROM ${audienceCounts}
    WHERE ${audienceCounts.appId} = ${appId}) - ${excepted})`;
}

/** The same for the users who would get an inbox entry. A user who is named for the first time counts too. */
export function countUsers(walk: Walk, eventKey?: string): SQL<number> {
  const { appId, audience } = walk;
  const candidates = userCandidates(walk, "");
  if (!candidates) return countDeviceRows(walk, sql`${device.userId}`, eventKey);
  if (audience.kind === "everyone" && !audience.onlyLocales && !audience.exceptUserIds && eventKey === undefined) {
    return sql`(SELECT ${apps.userCount} FROM ${apps} WHERE ${apps.id} = ${appId})`;
  }
  return sql`(SELECT count(DISTINCT candidate.id) FROM (${candidates}) AS candidate ${joinUser(appId)}
    WHERE ${userWanted(walk)} AND ${isNewTo(appId, sql`'user:' || candidate.id`, eventKey)})`;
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

export async function countAudience(core: Core, appId: string, audience: Audience): Promise<number> {
  const walk = { appId, audience: await leadWithRarestTag(core, appId, audience) };
  return (await core.db.get<{ devices: number }>(sql`SELECT ${countDevices(walk)} AS devices`)).devices;
}

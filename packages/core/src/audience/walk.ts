import { and, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Core } from "../platform/core.ts";
import { among, rowsOf } from "../platform/sql.ts";
import type { Audience, TagFilter } from "./audience.ts";
import { devicesAt, devicesOf, tagLabel, topicLabel } from "./indexes.ts";
import { inboxLocaleSql, pushLocaleSql, recipientZoneSql } from "./recipient.ts";
import { subscriptions, users } from "./schema.ts";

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

const [device, user] = [alias(subscriptions, "s"), alias(users, "u")];

/** The tags whose index holds every match, if there are such. */
function leadingTags({ all, any }: TagFilter): string[] | undefined {
  return all?.slice(0, 1) ?? any;
}

function deviceCandidates({ appId, audience }: Walk, after: number): SQL {
  const labelled = (labels: string[]): SQL =>
    sql`SELECT subscriptionId AS id FROM subscriptionLabels WHERE appId = ${appId} AND ${among(sql`label`, labels)} AND subscriptionId > ${after}`;
  if (audience.kind === "endpoints") return sql`${devicesAt(appId, audience.endpoints)} WHERE +s.id > ${after}`;
  if (audience.kind === "users") return sql`${devicesOf(appId, audience.userIds)} WHERE +s.id > ${after}`;
  if (audience.kind === "topics") return labelled(audience.topics.map(topicLabel));
  const tags = audience.kind === "tags" && leadingTags(audience);
  return tags
    ? labelled(tags.map(tagLabel))
    : sql`SELECT id FROM subscriptions WHERE appId = ${appId} AND id > ${after}`;
}

/** Undefined where the audience names devices only. */
function userCandidates({ appId, audience }: Walk, after: string): SQL | undefined {
  if (audience.kind === "endpoints" || audience.kind === "topics") return undefined;
  if (audience.kind === "users") return sql`SELECT value AS id FROM ${rowsOf(audience.userIds)} WHERE value > ${after}`;
  const tags = audience.kind === "tags" && leadingTags(audience);
  if (tags)
    return sql`SELECT userId AS id FROM userTags WHERE appId = ${appId} AND ${among(sql`tag`, tags)} AND userId > ${after}`;
  return sql`SELECT id FROM users WHERE appId = ${appId} AND id > ${after}`;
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
    sql`(SELECT count(*) FROM subscriptionLabels WHERE appId = ${appId} AND ${among(sql`label`, tags.map(tagLabel))} AND subscriptionId = s.id)`;
  const locale = (inbox ? inboxLocaleSql : pushLocaleSql)(device, user);
  return sql`${and(
    sql`s.inactiveReason IS NULL`,
    maxSubscriptionId === undefined ? undefined : sql`s.id <= ${maxSubscriptionId}`,
    narrowing(audience, sql`s.userId`, locale, held),
  )}`;
}

function userWanted({ audience }: Walk): SQL {
  const held = (tags: string[]): SQL =>
    sql`(SELECT count(*) FROM json_each(u.tags) AS own WHERE ${among(sql`own.value`, tags)})`;
  return narrowing(audience, sql`candidate.id`, inboxLocaleSql(null, user), held) ?? sql`true`;
}

const DEVICE_AND_USER = sql`CROSS JOIN subscriptions AS s ON s.id = candidate.id LEFT JOIN users AS u ON u.appId = s.appId AND u.id = s.userId`;

/** A full page means that there may be more. A device can come twice, once for each label that it matches. */
export function walkDevices(core: Core, walk: Walk, after: number, limit: number): Promise<Candidate<number>[]> {
  return core.db.all(sql`
    SELECT s.id, s.userId, s.createdAt, ${recipientZoneSql(device, user)} AS timezone, ${deviceWanted(walk)} AS wanted
    FROM (${deviceCandidates(walk, after)} ORDER BY 1 LIMIT ${limit}) AS candidate ${DEVICE_AND_USER} ORDER BY candidate.id`);
}

export async function walkUsers(core: Core, walk: Walk, after: string, limit: number): Promise<Candidate<string>[]> {
  const candidates = userCandidates(walk, after);
  if (!candidates) return [];
  return core.db.all(sql`
    SELECT candidate.id, u.id AS userId, u.createdAt, ${recipientZoneSql(null, user)} AS timezone, u.id IS NOT NULL AND ${userWanted(walk)} AS wanted
    FROM (${candidates} ORDER BY 1 LIMIT ${limit}) AS candidate LEFT JOIN users AS u ON u.appId = ${walk.appId} AND u.id = candidate.id
    ORDER BY candidate.id`);
}

function isNewTo(appId: string, recipient: SQL, eventKey: string | undefined): SQL {
  if (eventKey === undefined) return sql`true`;
  return sql`NOT EXISTS (SELECT 1 FROM eventKeys WHERE appId = ${appId} AND recipient = ${recipient} AND eventKey = ${eventKey})`;
}

function countDeviceRows(walk: Walk, what: SQL, eventKey: string | undefined): SQL<number> {
  const isNew = isNewTo(walk.appId, sql`coalesce('user:' || s.userId, 'device:' || s.id)`, eventKey);
  return sql`(SELECT count(DISTINCT ${what}) FROM (${deviceCandidates(walk, 0)}) AS candidate ${DEVICE_AND_USER} WHERE ${deviceWanted(walk)} AND ${isNew})`;
}

/** The devices that the walk would reach now, less those that have had `eventKey`. "Everyone" is read from counters. */
export function countDevices(walk: Walk, eventKey?: string): SQL<number> {
  const { appId, audience } = walk;
  if (audience.kind !== "everyone" || audience.onlyLocales || eventKey !== undefined)
    return countDeviceRows(walk, sql`s.id`, eventKey);
  const excepted = countDeviceRows(
    { appId, audience: { kind: "users", userIds: audience.exceptUserIds ?? [] } },
    sql`s.id`,
    undefined,
  );
  return sql`((SELECT coalesce(sum(active), 0) FROM audienceCounts WHERE appId = ${appId}) - ${excepted})`;
}

/** The same for the users who would get an inbox entry. A user who is named for the first time counts too. */
export function countUsers(walk: Walk, eventKey?: string): SQL<number> {
  const { appId, audience } = walk;
  const candidates = userCandidates(walk, "");
  if (!candidates) return countDeviceRows(walk, sql`s.userId`, eventKey);
  if (audience.kind === "everyone" && !audience.onlyLocales && !audience.exceptUserIds && eventKey === undefined) {
    return sql`(SELECT userCount FROM apps WHERE id = ${appId})`;
  }
  return sql`(SELECT count(DISTINCT candidate.id) FROM (${candidates}) AS candidate LEFT JOIN users AS u ON u.appId = ${appId} AND u.id = candidate.id
    WHERE ${userWanted(walk)} AND ${isNewTo(appId, sql`'user:' || candidate.id`, eventKey)})`;
}

/** Enough to tell a rare tag from a common one, without counting a common one to its end. */
const RARITY_SAMPLE = 5000;

export async function leadWithRarestTag(core: Core, appId: string, audience: Audience): Promise<Audience> {
  if (audience.kind !== "tags" || !audience.all || audience.all.length < 2) return audience;
  const rows = await core.db.all<{ tag: string }>(sql`
    SELECT value AS tag FROM ${rowsOf(audience.all)} ORDER BY
      (SELECT count(*) FROM (SELECT 1 FROM subscriptionLabels WHERE appId = ${appId} AND label = 'tag:' || value LIMIT ${RARITY_SAMPLE}))`);
  return { ...audience, all: rows.map(({ tag }) => tag) };
}

export async function countAudience(core: Core, appId: string, audience: Audience): Promise<number> {
  const walk = { appId, audience: await leadWithRarestTag(core, appId, audience) };
  return (await core.db.get<{ devices: number }>(sql`SELECT ${countDevices(walk)} AS devices`)).devices;
}

import type { ExpandedFilter } from "@shirase/contract/filters";
import { and, type SQL, sql } from "drizzle-orm";
import { serialOf } from "../platform/ids.ts";
import { among, rowsOf } from "../platform/sql.ts";
import { onAnyDevice } from "./ask-filters.ts";
import type { Audience, TagFilter } from "./audience.ts";
import { filterSql } from "./filter-sql.ts";
import { device, devicesAt, devicesOf, tagLabel, topicLabel, user } from "./indexes.ts";
import { inboxLocaleSql, pushLocaleSql } from "./recipient.ts";
import { subscriptionLabels, subscriptions, users, userTags } from "./schema.ts";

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

/** A walk whose segments have been read, as they are at `now`. */
export interface OpenWalk extends Walk {
  /** The audience's segment and filter together. */
  filter: ExpandedFilter | undefined;
  now: number;
}

/** The tags whose index holds every match, if there are such. */
function leadingTags({ all, any }: TagFilter): string[] | undefined {
  return all?.slice(0, 1) ?? any;
}

/** A label that every match has, so that its index can be walked in place of all the app's devices. */
function requiredLabel(filter: ExpandedFilter): string | undefined {
  if ("all" in filter) return filter.all.map(requiredLabel).find(Boolean);
  if ("tag" in filter) return tagLabel(filter.tag);
  return "topic" in filter ? topicLabel(filter.topic) : undefined;
}

const serials = (ids: string[]): number[] => ids.map((id) => serialOf("sub", id));

function labelled(appId: string, labels: string[]): SQL {
  return sql`${subscriptionLabels}
    WHERE ${subscriptionLabels.appId} = ${appId} AND ${among(subscriptionLabels.label, labels)}`;
}

export function deviceCandidates({ appId, audience, filter }: OpenWalk, after: number): SQL {
  const { subscriptionId } = subscriptionLabels;
  const withLabel = (labels: string[]): SQL =>
    sql`SELECT DISTINCT ${subscriptionId} AS id FROM ${labelled(appId, labels)} AND ${subscriptionId} > ${after}`;
  const later = sql`WHERE +${device.id} > ${after}`;
  if (audience.kind === "endpoints") return sql`${devicesAt(appId, audience.endpoints)} ${later}`;
  if (audience.kind === "users") return sql`${devicesOf(appId, audience.userIds)} ${later}`;
  if (audience.kind === "topics") return withLabel(audience.topics.map(topicLabel));
  if (audience.kind === "subscriptions") {
    return sql`SELECT ${device.id} FROM ${rowsOf(serials(audience.subscriptionIds))} AS named
      CROSS JOIN ${subscriptions} AS ${device} ON ${device.id} = named.value AND +${device.appId} = ${appId} ${later}`;
  }
  const tags = leadingTags(audience.kind === "tags" ? audience : (audience.and?.tags ?? {}));
  if (tags) return withLabel(tags.map(tagLabel));
  const label = filter && requiredLabel(filter);
  if (label) return withLabel([label]);
  return sql`SELECT ${subscriptions.id} FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.id} > ${after}`;
}

/** Undefined where the audience names devices only. */
export function userCandidates({ appId, audience }: Walk, after: string): SQL | undefined {
  if (["endpoints", "subscriptions", "topics"].includes(audience.kind)) return undefined;
  if (audience.kind === "users") return sql`SELECT value AS id FROM ${rowsOf(audience.userIds)} WHERE value > ${after}`;
  const tags = audience.kind === "tags" && leadingTags(audience);
  if (!tags) return sql`SELECT ${users.id} FROM ${users} WHERE ${users.appId} = ${appId} AND ${users.id} > ${after}`;
  return sql`SELECT DISTINCT ${userTags.userId} AS id FROM ${userTags}
    WHERE ${userTags.appId} = ${appId} AND ${among(userTags.tag, tags)} AND ${userTags.userId} > ${after}`;
}

/** One pass over the candidate's own tags, so that its cost does not follow the length of the filter. */
function hasTags({ all, any, none }: TagFilter, own: SQL): SQL {
  const held = (tags: string[]): SQL => sql`count(DISTINCT own.value) FILTER (WHERE ${among(sql`+own.value`, tags)})`;
  return sql`(SELECT ${and(
    all && sql`${held(all)} = ${new Set(all).size}`,
    any && sql`${held(any)} > 0`,
    none && sql`${held(none)} = 0`,
  )} FROM (${own}) AS own)`;
}

function narrowing(audience: Audience, userId: SQL, locale: SQL, ownTags: SQL): SQL | undefined {
  const { exceptUserIds, onlyLocales } = audience;
  return and(
    audience.kind === "tags" ? hasTags(audience, ownTags) : undefined,
    exceptUserIds && sql`NOT ${among(sql`coalesce(${userId}, '')`, exceptUserIds)}`,
    onlyLocales && sql`EXISTS (SELECT 1 FROM ${rowsOf(onlyLocales)} WHERE instr(${locale} || '-', value || '-') = 1)`,
  );
}

const USER_TAGS = sql`SELECT value FROM json_each(${user.tags})`;
const DEVICE_TAGS = sql`SELECT value FROM json_each(${device.tags}) UNION ALL ${USER_TAGS}`;

function followsAny(topics: string[]): SQL {
  return sql`EXISTS (SELECT 1 FROM json_each(${device.topics}) AS own WHERE ${among(sql`+own.value`, topics)})`;
}

/** The audience's `and`, asked of `device` and `user`. */
function meetsConditions({ appId, audience, filter, now }: OpenWalk, userId: SQL): SQL | undefined {
  const { subscriptionIds, topics, tags } = audience.and ?? {};
  return and(
    subscriptionIds && among(sql`+${device.id}`, serials(subscriptionIds)),
    topics && followsAny(topics),
    tags && hasTags(tags, DEVICE_TAGS),
    filter && filterSql({ appId, userId, now }, filter),
  );
}

export function deviceWanted(walk: OpenWalk): SQL {
  const { audience, inbox, maxSubscriptionId } = walk;
  const locale = (inbox ? inboxLocaleSql : pushLocaleSql)(device, user);
  return sql`${and(
    sql`+${device.inactiveReason} IS NULL`,
    maxSubscriptionId === undefined ? undefined : sql`${device.id} <= ${maxSubscriptionId}`,
    narrowing(audience, sql`${device.userId}`, locale, DEVICE_TAGS),
    meetsConditions(walk, sql`${device.userId}`),
  )}`;
}

export function userWanted(walk: OpenWalk): SQL {
  const userId = sql`candidate.id`;
  const conditions = meetsConditions(walk, userId);
  const narrowed = narrowing(walk.audience, userId, inboxLocaleSql(null, user), USER_TAGS);
  return and(narrowed, conditions && onAnyDevice(walk.appId, userId, conditions)) ?? sql`true`;
}

export const DEVICE_AND_USER = sql`CROSS JOIN ${subscriptions} AS ${device} ON ${device.id} = candidate.id
  LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${device.appId} AND ${user.id} = ${device.userId}`;

export function joinUser(appId: string): SQL {
  return sql`LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${appId} AND ${user.id} = candidate.id`;
}

/** For one device, what `deviceCandidates` finds by an index. `deviceWanted` checks tags and filters in full. */
export function deviceSelected({ appId, audience }: Walk): SQL {
  if (audience.kind === "endpoints") return among(device.endpoint, audience.endpoints);
  if (audience.kind === "users") return among(device.userId, audience.userIds);
  if (audience.kind === "subscriptions") return among(sql`+${device.id}`, serials(audience.subscriptionIds));
  if (audience.kind !== "topics") return sql`true`;
  return sql`EXISTS (SELECT 1 FROM ${labelled(appId, audience.topics.map(topicLabel))}
    AND ${subscriptionLabels.subscriptionId} = ${device.id})`;
}

import { attributeOf, type BuiltInField } from "@shirase/contract/filter-fields";
import type { EventCondition, ExpandedFilter, FieldCondition } from "@shirase/contract/filters";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { device, user } from "./indexes.ts";
import { pushLocaleSql, recipientZoneSql } from "./recipient.ts";
import { trackedEvents } from "./tracking-schema.ts";

/*
 * The one place where a filter becomes SQL. It is asked of the rows `device` and `user`, either of which may be all
 * nulls. D1 allows 100 parameters and an expression depth of 100, so a filter's values travel as one JSON list, and a
 * group is a CASE, which is one level deep however long it is.
 */

/** Whose filter it is. `userId` is given apart from `user`, since a user can have events and no row. */
export interface Scope {
  appId: string;
  userId: SQLWrapper;
  now: number;
}

interface Compiler extends Scope {
  /** SQLite works each of these out once for a statement, and not for each row. */
  value(value: unknown): SQL;
  list(values: unknown[]): SQL;
}

const SIGNS = { eq: "=", lt: "<", lte: "<=", gt: ">", gte: ">=" } as const;
/** A time that the customer's server has just stamped may lie a little ahead of our clock. */
const CLOCK_SKEW = 60_000;

const signOf = (op: FieldCondition["op"]): SQL => sql.raw(SIGNS[op as keyof typeof SIGNS]);

const millisecondsOf = (time: SQL): SQL => sql`round(unixepoch(${time}, 'subsec') * 1000)`;

function isWithin({ value, now }: Compiler, time: SQLWrapper, seconds: number): SQL {
  return sql`${time} BETWEEN ${value(now - seconds * 1000)} AND ${value(now + CLOCK_SKEW)}`;
}

function attributeHolds(compiler: Compiler, column: SQLWrapper, name: string, { op, value }: FieldCondition): SQL {
  // Not every version of SQLite reads \" in a path.
  const path = compiler.value(`$."${name.replaceAll("\\", "\\u005c").replaceAll('"', "\\u0022")}"`);
  const [held, type] = [sql`(${column} ->> ${path})`, sql`json_type(${column}, ${path})`];
  // SQLite reads true as 1, and sorts every number before every text.
  const typed = (kind: string, test: SQL): SQL =>
    sql`(${test} AND ${type} ${kind === "string" ? sql`= 'text'` : sql`IN ('integer', 'real')`})`;

  if (op === "exists") return sql`${type} IS NOT NULL`;
  if (op === "contains") return typed("string", sql`instr(${held}, ${compiler.value(value)}) > 0`);
  if (op === "within") {
    // unixepoch also takes "now", a time of day and a Julian day.
    return sql`(${held} GLOB '????-??-??*' AND ${isWithin(compiler, millisecondsOf(held), value as number)})`;
  }
  if (Array.isArray(value)) {
    const truths = value.filter((each) => typeof each === "boolean").map(String);
    const others = value.filter((each) => typeof each !== "boolean");
    return sql`iif(${type} IN ('true', 'false'), ${type} IN ${compiler.list(truths)}, ${held} IN ${compiler.list(others)})`;
  }
  if (typeof value === "boolean") return sql`${type} = ${compiler.value(String(value))}`;
  return typed(typeof value, sql`${held} ${signOf(op)} ${compiler.value(value)}`);
}

function timeHolds(compiler: Compiler, time: SQLWrapper, { op, value }: FieldCondition): SQL {
  if (op === "within") return isWithin(compiler, time, value as number);
  return sql`${time} ${signOf(op)} ${compiler.value(Date.parse(value as string))}`;
}

function textHolds(compiler: Compiler, text: SQLWrapper, { op, value }: FieldCondition): SQL {
  if (op === "contains") return sql`instr(${text}, ${compiler.value(value)}) > 0`;
  return Array.isArray(value) ? sql`${text} IN ${compiler.list(value)}` : sql`${text} = ${compiler.value(value)}`;
}

/** `de` matches `de-DE`, and not `den`. */
function localeHolds(compiler: Compiler, locale: SQLWrapper, condition: FieldCondition): SQL {
  const { op, value } = condition;
  if (op === "contains") return textHolds(compiler, locale, condition);
  const begins = (tag: SQL): SQL => sql`instr(${locale} || '-', ${tag} || '-') = 1`;
  if (!Array.isArray(value)) return begins(compiler.value(value));
  return sql`EXISTS (SELECT 1 FROM json_each(${compiler.value(value)}) AS wanted WHERE ${begins(sql`wanted.value`)})`;
}

const BUILT_IN: Record<BuiltInField, [held: SQLWrapper, holds: typeof textHolds]> = {
  country: [device.country, textHolds],
  locale: [pushLocaleSql(device, user), localeHolds],
  timezone: [recipientZoneSql(device, user), textHolds],
  service: [device.service, textHolds],
  subscribedAt: [device.createdAt, timeHolds],
  lastSeenAt: [device.lastSeenAt, timeHolds],
  lastClickedAt: [device.lastClickedAt, timeHolds],
  pausedUntil: [millisecondsOf(sql`${device.preferences} ->> 'pausedUntil'`), timeHolds],
};

function fieldHolds(compiler: Compiler, condition: FieldCondition): SQL {
  const { field, op } = condition;
  if (op === "ne") return sql`(${fieldHolds(compiler, { ...condition, op: "eq" })}) IS NOT TRUE`;
  const attribute = attributeOf(field);
  if (attribute)
    return attributeHolds(compiler, { user, device }[attribute.owner].attributes, attribute.name, condition);
  const [held, holds] = BUILT_IN[field as BuiltInField];
  return op === "exists" ? sql`${held} IS NOT NULL` : holds(compiler, held, condition);
}

/** A device counts its user's events, and its own from when it had no user. */
function eventHolds({ appId, userId, now, value }: Compiler, { event, within, atLeast = 1 }: EventCondition): SQL {
  const { person, name, createdAt } = trackedEvents;
  return sql`(SELECT true FROM ${trackedEvents} INDEXED BY trackedEvents_name
    WHERE ${trackedEvents.appId} = ${value(appId)} AND ${person} IN ('user:' || ${userId}, 'device:' || ${device.id})
      AND ${name} = ${value(event)} AND ${createdAt} >= ${value(within ? now - within * 1000 : 0)}
    LIMIT 1 OFFSET ${value(atLeast - 1)})`;
}

function listHas(list: SQLWrapper, item: SQL): SQL {
  return sql`EXISTS (SELECT 1 FROM json_each(${list}) AS own WHERE own.value = ${item})`;
}

/** Never null, so that `not` turns what is missing into a match. */
function holds(compiler: Compiler, filter: ExpandedFilter): SQL {
  function group(filters: ExpandedFilter[], decisive: SQL): SQL {
    if (filters.length === 0) return sql`NOT ${decisive}`;
    const cases = filters.map((each) => sql`WHEN ${holds(compiler, each)} THEN ${decisive}`);
    return sql`CASE ${decisive} ${sql.join(cases, sql` `)} ELSE NOT ${decisive} END`;
  }
  if ("all" in filter) return group(filter.all, sql`0`);
  if ("any" in filter) return group(filter.any, sql`1`);
  if ("not" in filter) return sql`NOT (${holds(compiler, filter.not)})`;
  if ("topic" in filter) return listHas(device.topics, compiler.value(filter.topic));
  if ("tag" in filter) {
    const tag = compiler.value(filter.tag);
    return sql`(${listHas(device.tags, tag)} OR ${listHas(user.tags, tag)})`;
  }
  return sql`(${"event" in filter ? eventHolds(compiler, filter) : fieldHolds(compiler, filter)}) IS TRUE`;
}

function compile(scope: Scope, write: (compiler: Compiler) => SQL): SQL {
  const values: unknown[] = [];
  const place = (value: unknown): SQL => sql.raw(`'$[${values.push(value) - 1}]'`);
  const expression = write({
    ...scope,
    value: (value) => sql`(SELECT list ->> ${place(value)} FROM given)`,
    list: (list) => sql`(SELECT value FROM given, json_each(list, ${place(list)}))`,
  });
  return sql`(WITH given AS MATERIALIZED (SELECT ${JSON.stringify(values)} AS list) SELECT ${expression})`;
}

/** 1 or 0. It takes one bound parameter. */
export function filterSql(scope: Scope, filter: ExpandedFilter): SQL {
  return compile(scope, (compiler) => holds(compiler, filter));
}

/** The index of the first of the filters that does not hold, or null if all do. */
export function firstUnmetSql(scope: Scope, filters: ExpandedFilter[]): SQL {
  return compile(scope, (compiler) => {
    const cases = filters.map((each, at) => sql`WHEN ${holds(compiler, each)} THEN ${sql.raw(`${at}`)}`);
    return sql`CASE 0 ${sql.join(cases, sql` `)} END`;
  });
}

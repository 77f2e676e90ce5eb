import type { Attributes, AttributeType, AttributeValue, KnownNames } from "@shirase/contract/attributes";
import { LIMITS } from "@shirase/contract/limits";
import { eq, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import type { Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { bare, rowsOf } from "../platform/sql.ts";
import { knownNames } from "./tracking-schema.ts";

type Kind = typeof knownNames.$inferSelect.kind;

function typeOf(value: AttributeValue): AttributeType {
  if (typeof value !== "string") return typeof value as AttributeType;
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(value) ? "time" : "string";
}

/** It writes only names that are new, and counts the known ones only then. */
function noteNames(appId: string, kind: Kind, named: Map<string, AttributeType | null>): Statement[] {
  if (named.size === 0) return [];
  const { name, type } = knownNames;
  const ofKind = sql`${knownNames} WHERE ${knownNames.appId} = ${appId} AND ${knownNames.kind} = ${kind}`;
  return [
    sql`INSERT INTO ${knownNames} (${bare(knownNames.appId, knownNames.kind, name, type)})
      SELECT ${appId}, ${kind}, pair ->> 0, pair ->> 1 FROM (
        SELECT given.value AS pair, row_number() OVER () AS place
        FROM ${rowsOf([...named].slice(0, LIMITS.knownNames))} AS given
        WHERE NOT EXISTS (SELECT 1 FROM ${ofKind} AND ${name} = given.value ->> 0))
      WHERE place + (SELECT count(*) FROM ${ofKind}) <= ${LIMITS.knownNames}`,
  ];
}

export function noteAttributes(
  appId: string,
  kind: "user" | "device",
  rows: { attributes: Attributes | null }[],
): Statement[] {
  const entries = rows.flatMap(({ attributes }) => Object.entries(attributes ?? {}));
  return noteNames(appId, kind, new Map(entries.map(([name, value]) => [name, typeOf(value)])));
}

export function noteEvents(appId: string, events: { name: string }[]): Statement[] {
  return noteNames(appId, "event", new Map(events.map(({ name }) => [name, null])));
}

export async function readKnownNames(core: Core, app: App): Promise<KnownNames> {
  const rows = await core.db
    .select()
    .from(knownNames)
    .where(eq(knownNames.appId, app.id))
    .orderBy(knownNames.kind, knownNames.name);
  const ofKind = (wanted: Kind): KnownNames["user"] =>
    rows.flatMap(({ kind, name, type }) => (kind === wanted ? { name, type: type ?? "string" } : []));
  const events = new Set([...ofKind("event").map(({ name }) => name), ...app.settings.publicEvents]);
  return { user: ofKind("user"), device: ofKind("device"), events: [...events].sort() };
}

import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import type { User, UserImportRow, UserInput, UserQuery } from "@shirase/contract/users";
import { and, eq, gt, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { commitWithinStorage, ROOM_TO_STOP } from "../apps/storage.ts";
import { ensure, type Statement, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toPage } from "../platform/pages.ts";
import { rowsOf, startsWith, upsert } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import { changeAttributes, changeTags } from "./attributes.ts";
import { type Effect, effectOf } from "./imports.ts";
import { noteZones, reindexUsers, unindexUsers, usersNamed } from "./indexes.ts";
import { noteAttributes } from "./known-names.ts";
import { changePreferences, kept } from "./preferences.ts";
import { secretKeyOnly } from "./register.ts";
import { type UserRow, users } from "./schema.ts";

type Profile = Omit<
  UserRow,
  "appId" | "unread" | "appliedRule" | "cappedPushes" | "deletedReminders" | "deletedRemindersDay"
>;
export type UserChange = UserImportRow & { id: string };

export function toUser(profile: Profile): User {
  const { id, timezone, deviceTimezone, locale, tags, attributes, preferences, createdAt } = profile;
  return {
    id,
    timezone,
    deviceTimezone,
    locale,
    tags,
    attributes: attributes ?? {},
    preferences,
    createdAt: iso(createdAt),
  };
}

function applyChange(change: UserChange, old: Profile | undefined, now: number): Profile {
  return {
    id: change.id,
    timezone: kept(change.timezone, old?.timezone ?? null),
    locale: kept(change.locale, old?.locale ?? null),
    deviceTimezone: old?.deviceTimezone ?? change.deviceTimezone ?? null,
    deviceLocale: old?.deviceLocale ?? change.deviceLocale ?? null,
    tags: changeTags(old?.tags, change),
    preferences: changePreferences(old?.preferences ?? {}, change.preferences),
    attributes: changeAttributes(old?.attributes, change.attributes),
    revision: old?.revision ?? 0,
    createdAt: old?.createdAt ?? (change.createdAt ? Date.parse(change.createdAt) : now),
  };
}

function serialize(profile: Profile): string {
  return JSON.stringify([toUser(profile), profile.deviceTimezone, profile.deviceLocale]);
}

function writeUsers(appId: string, profiles: Profile[], stored: Map<string, UserRow>): Statement[] {
  const rows = profiles.map((row) => ({ ...row, appId, revision: row.revision + 1 }));
  // A device writes its zone and language without raising the revision.
  const expected = rows.map(({ id }) => {
    const { revision = null, deviceTimezone = null, deviceLocale = null } = stored.get(id) ?? {};
    return [id, revision, deviceTimezone, deviceLocale];
  });
  const current = sql`SELECT ${users.revision}, ${users.deviceTimezone}, ${users.deviceLocale} FROM ${users}
    WHERE ${users.appId} = ${appId} AND ${users.id} = expected.value ->> 0`;
  const retagged = rows
    .filter(({ id, tags }) => JSON.stringify(tags) !== JSON.stringify(stored.get(id)?.tags ?? []))
    .map(({ id }) => id);
  const zones = rows.flatMap(({ timezone, deviceTimezone }) => [{ timezone }, { timezone: deviceTimezone }]);
  return [
    ensure(
      "usersUnchanged",
      sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(expected)} AS expected
        WHERE (${current}) IS NOT (expected.value ->> 1, expected.value ->> 2, expected.value ->> 3))`,
    ),
    unindexUsers(appId, retagged),
    ...upsert(users, ["appId", "id"], rows),
    ...reindexUsers(appId, retagged),
    ...noteZones(appId, zones),
    ...noteAttributes(appId, "user", rows),
  ];
}

export interface SaveOptions {
  dryRun?: boolean;
  /** Gives the refusal for a user who does not exist and must not be made. */
  refuseNew?(userId: string): ShiraseError | undefined;
}

/** Stores the changes that are allowed, all in one transaction, and gives each one's effect. */
export function saveUsers(
  core: Core,
  app: App,
  changes: UserChange[],
  { dryRun, refuseNew }: SaveOptions,
): Promise<(Effect | ShiraseError)[]> {
  const userIds = changes.map(({ id }) => id);
  return untilCommitted(async () => {
    const rows = await core.db.select().from(users).where(usersNamed(app.id, userIds));
    const stored = new Map(rows.map((row) => [row.id, row]));
    const written = new Map<string, Profile>();
    function play(change: UserChange): Effect {
      const old = written.get(change.id) ?? stored.get(change.id);
      const refusal = old ? undefined : refuseNew?.(change.id);
      if (refusal) throw refusal;
      const next = applyChange(change, old, core.now());
      if (old && serialize(old) === serialize(next)) return "unchanged";
      written.set(change.id, next);
      return old ? "changed" : "created";
    }
    const effects = changes.map((change) => effectOf(() => play(change)));
    if (dryRun || written.size === 0) return effects;

    const onlyStops = changes.every(({ id, preferences, ...rest }) => stored.has(id) && Object.keys(rest).length === 0);
    const writes = [...writeUsers(app.id, [...written.values()], stored), ...audit(core, app.id, "users.changed")];
    if (!(await commitWithinStorage(core, app, writes, onlyStops ? ROOM_TO_STOP : 1)).ok) return null;
    await core.plugins.zonesChanged(
      core,
      app,
      changes.flatMap(({ id, timezone, deviceTimezone }) =>
        (timezone !== undefined || deviceTimezone) && stored.has(id) ? id : [],
      ),
    );
    return effects;
  });
}

async function findUser(core: Core, app: App, userId: string): Promise<UserRow | undefined> {
  const [row] = await core.db
    .select()
    .from(users)
    .where(and(eq(users.appId, app.id), eq(users.id, userId)));
  return row;
}

export async function getUser(core: Core, app: App, userId: string): Promise<User> {
  const row = await findUser(core, app, userId);
  if (!row) throw notFound("user");
  return toUser(row);
}

export async function putUser(
  core: Core,
  app: App,
  trusted: boolean,
  userId: string,
  { create = true, ...input }: UserInput,
): Promise<User> {
  for (const field of ["tags", "addTags", "removeTags", "attributes"] as const) {
    if (!trusted && input[field] !== undefined) throw secretKeyOnly(field);
  }
  const refuseNew = create ? undefined : (): ShiraseError => notFound("user");
  const [effect] = await saveUsers(core, app, [{ ...input, id: userId }], { refuseNew });
  if (effect instanceof ShiraseError) throw effect;
  const user = await getUser(core, app, userId);
  // What the customer notes about a user is the customer's secret.
  return trusted ? user : { ...user, attributes: undefined };
}

/** In the order of their ids. */
export async function listUsers(
  core: Core,
  app: App,
  { limit, cursor = "", search = "" }: UserQuery,
): Promise<Page<User>> {
  const rows = await core.db
    .select()
    .from(users)
    .where(
      and(
        eq(users.appId, app.id),
        cursor ? gt(users.id, cursor) : undefined,
        search ? startsWith(cursor ? sql`+${users.id}` : users.id, search) : undefined,
      ),
    )
    .orderBy(users.id)
    .limit(limit + 1);
  return toPage(rows.map(toUser), limit);
}

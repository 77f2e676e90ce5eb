import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import type { ImportResult } from "@shirase/contract/imports";
import { parse } from "@shirase/contract/parse";
import { type User, UserImportRow, type UserInput, type UserQuery } from "@shirase/contract/users";
import { and, eq, gt, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { checkReminder } from "../features/reminders/rule.ts";
import { saveReminders } from "../features/reminders/save-reminders.ts";
import { commit, ensure, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toPage } from "../platform/pages.ts";
import { among, rowsOf, startsWith, upsert } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import { required } from "./address.ts";
import { importRows } from "./imports.ts";
import { noteZones, reindexUsers, unindexUsers } from "./indexes.ts";
import { changePreferences, kept } from "./preferences.ts";
import { secretKeyOnly } from "./register.ts";
import type { Effect } from "./save-subscriptions.ts";
import { type UserRow, users } from "./schema.ts";

type Profile = Omit<UserRow, "appId" | "unread" | "appliedRule">;
type UserChange = UserImportRow & { id: string };

function toUser({ id, timezone, deviceTimezone, locale, tags, preferences, createdAt }: Profile): User {
  return { id, timezone, deviceTimezone, locale, tags, preferences, createdAt: iso(createdAt) };
}

function applyChange(change: UserChange, old: Profile | undefined, now: number): Profile {
  return {
    id: change.id,
    timezone: kept(change.timezone, old?.timezone ?? null),
    locale: kept(change.locale, old?.locale ?? null),
    deviceTimezone: old?.deviceTimezone ?? change.deviceTimezone ?? null,
    deviceLocale: old?.deviceLocale ?? change.deviceLocale ?? null,
    tags: change.tags ?? old?.tags ?? [],
    preferences: changePreferences(old?.preferences ?? {}, change.preferences),
    revision: old?.revision ?? 0,
    createdAt: old?.createdAt ?? (change.createdAt ? Date.parse(change.createdAt) : now),
  };
}

function serialize(profile: Profile): string {
  return JSON.stringify([toUser(profile), profile.deviceTimezone, profile.deviceLocale]);
}

function saveUsers(core: Core, app: App, changes: UserChange[], dryRun = false): Promise<(Effect | ShiraseError)[]> {
  return untilCommitted(async () => {
    const named = and(
      eq(users.appId, app.id),
      among(
        users.id,
        changes.map(({ id }) => id),
      ),
    );
    const stored = new Map((await core.db.select().from(users).where(named)).map((row) => [row.id, row]));
    const written = new Map<string, Profile>();
    const effects = changes.map((change) => {
      const old = written.get(change.id) ?? stored.get(change.id);
      try {
        const next = applyChange(change, old, core.now());
        if (old && serialize(old) === serialize(next)) return "unchanged";
        written.set(change.id, next);
        return old ? "changed" : "created";
      } catch (error) {
        if (error instanceof ShiraseError) return error;
        throw error;
      }
    });
    if (dryRun || written.size === 0) return effects;

    const rows = [...written.values()].map((row) => ({ ...row, appId: app.id, revision: row.revision + 1 }));
    // A device writes its zone and language without raising the revision.
    const expected = rows.map(({ id }) => {
      const { revision = null, deviceTimezone = null, deviceLocale = null } = stored.get(id) ?? {};
      return [id, revision, deviceTimezone, deviceLocale];
    });
    const retagged = rows
      .filter(({ id, tags }) => JSON.stringify(tags) !== JSON.stringify(stored.get(id)?.tags ?? []))
      .map(({ id }) => id);
    const { ok } = await commit(core, [
      ensure(
        "usersUnchanged",
        sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(expected)} AS expected WHERE
        (SELECT revision, deviceTimezone, deviceLocale FROM users WHERE appId = ${app.id} AND id = expected.value ->> 0)
        IS NOT (expected.value ->> 1, expected.value ->> 2, expected.value ->> 3))`,
      ),
      unindexUsers(app.id, retagged),
      ...upsert(users, ["appId", "id"], rows),
      ...reindexUsers(app.id, retagged),
      ...noteZones(
        app.id,
        rows.flatMap(({ timezone, deviceTimezone }) => [{ timezone }, { timezone: deviceTimezone }]),
      ),
    ]);
    if (!ok) return null;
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

export async function putUser(core: Core, app: App, trusted: boolean, userId: string, input: UserInput): Promise<User> {
  if (!trusted && input.tags !== undefined) throw secretKeyOnly("tags");
  const [effect] = await saveUsers(core, app, [{ ...input, id: userId }]);
  if (effect instanceof ShiraseError) throw effect;
  return getUser(core, app, userId);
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
        search ? startsWith(cursor ? sql`+id` : users.id, search) : undefined,
      ),
    )
    .orderBy(users.id)
    .limit(limit + 1);
  return toPage(rows.map(toUser), limit);
}

export function importUsers(core: Core, app: App, rows: unknown[], dryRun?: boolean): Promise<ImportResult> {
  function read(row: unknown): UserChange {
    const input = parse(UserImportRow, row, "row");
    if (input.id && input.userId && input.id !== input.userId)
      throw fieldError("INVALID_INPUT", "userId", "differs from id");
    for (const [index, reminder] of input.reminders?.entries() ?? [])
      checkReminder(app, reminder, `reminders.${index}.`);
    return { ...input, id: required(input.id ?? input.userId, "id") };
  }

  async function save(changes: UserChange[]): Promise<(Effect | ShiraseError)[]> {
    const effects = await saveUsers(core, app, changes, dryRun);
    const wanted = changes.flatMap(({ id, reminders = [] }, index) =>
      effects[index] instanceof ShiraseError ? [] : reminders.map((reminder) => ({ ...reminder, userId: id })),
    );
    const { changed, refused } = await saveReminders(core, app, wanted, dryRun);
    return changes.map(({ id }, index) => {
      const effect = effects[index] as Effect | ShiraseError;
      return refused.get(id) ?? (effect === "unchanged" && changed.has(id) ? "changed" : effect);
    });
  }
  return importRows(rows, read, save);
}

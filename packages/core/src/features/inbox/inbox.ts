import { notFound } from "@shirase/contract/errors";
import type { InboxEntry, InboxPage, InboxQuery, Unread } from "@shirase/contract/inbox";
import { resolveContent, translate } from "@shirase/contract/wire";
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { serialCursor, toPage } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { isRevoked } from "./access.ts";
import { inboxContents, inboxEntries } from "./schema.ts";

/** Whose inbox. */
export interface Reader {
  app: App;
  userId: string;
}

function theUser({ app, userId }: Reader): SQL {
  return sql`users.appId = ${app.id} AND users.id = ${userId}`;
}

/** The rules made since the user's entries were last brought up to date. */
function newRules(reader: Reader): SQL {
  return sql`FROM resourceRules INDEXED BY resourceRules_user WHERE appId = ${reader.app.id} AND userId IN ('', ${reader.userId})
    AND id > (SELECT appliedRule FROM users WHERE ${theUser(reader)})`;
}

/** Hides and shows the entries that the new rules name. Its cost follows those rules, not the size of the inbox. */
function applyRules(reader: Reader): Statement[] {
  const { app, userId } = reader;
  return [
    sql`UPDATE inboxEntries SET hidden = EXISTS (SELECT 1 FROM entryResources AS own
          WHERE own.entryId = inboxEntries.id AND ${isRevoked(app.id, sql`own.userId`, sql`own.resource`)})
        WHERE id IN (SELECT entryId FROM entryResources
          WHERE appId = ${app.id} AND userId = ${userId} AND resource IN (SELECT resource ${newRules(reader)}))`,
    sql`UPDATE users SET appliedRule = (SELECT max(id) ${newRules(reader)}) WHERE ${theUser(reader)} AND EXISTS (SELECT 1 ${newRules(reader)})`,
  ];
}

function visible({ app, userId }: Reader): SQL | undefined {
  const { appId, hidden, archived } = inboxEntries;
  return and(eq(appId, app.id), eq(inboxEntries.userId, userId), eq(hidden, false), eq(archived, false));
}

export async function readInbox(core: Core, reader: Reader, query: InboxQuery): Promise<InboxPage> {
  const { notificationId, category, content } = inboxContents;
  const [[user], rows] = await core.db.batch([
    core.db
      .select({
        unread: users.unread,
        locale: sql<string | null>`coalesce(locale, deviceLocale)`.as("locale"),
        behind: sql<number>`EXISTS (SELECT 1 ${newRules(reader)})`.as("behind"),
      })
      .from(users)
      .where(theUser(reader)),
    core.db
      .select({
        id: inboxEntries.id,
        createdAt: inboxEntries.createdAt,
        readAt: inboxEntries.readAt,
        notificationId,
        category,
        content,
      })
      .from(inboxEntries)
      .innerJoin(inboxContents, eq(inboxContents.id, inboxEntries.contentId))
      .where(and(visible(reader), lt(inboxEntries.id, serialCursor("inb", query.cursor))))
      .orderBy(desc(inboxEntries.id))
      .limit(query.limit + 1),
  ]);
  if (user?.behind) {
    await commit(core, applyRules(reader));
    return readInbox(core, reader, query);
  }

  const locale = query.locale ?? user?.locale ?? null;
  const entries = rows.map((row): InboxEntry => {
    const shown = resolveContent(row.content, {
      notificationId: row.notificationId,
      siteUrl: reader.app.siteUrl,
      locale,
    });
    return {
      id: `inb_${row.id}`,
      notificationId: row.notificationId,
      title: shown.title,
      body: shown.body,
      url: translate(row.content, locale).url ? shown.navigate : null,
      icon: shown.icon ?? null,
      category: row.category,
      data: shown.data ?? null,
      createdAt: iso(row.createdAt),
      readAt: iso(row.readAt),
    };
  });
  return { ...toPage(entries, query.limit), unread: user?.unread ?? 0 };
}

async function change(core: Core, reader: Reader, statements: Statement[]): Promise<Unread> {
  const count = core.db.select({ unread: users.unread }).from(users).where(theUser(reader));
  const { ok, rows } = await transact(core, [...applyRules(reader), ...statements, count]);
  if (!ok) throw notFound("inbox entry");
  return rows(count)[0] ?? { unread: 0 };
}

function changeEntry(core: Core, reader: Reader, id: string, assignment: SQL): Promise<Unread> {
  const entry = sql`id = ${serialOf("inb", id)} AND +appId = ${reader.app.id} AND userId = ${reader.userId} AND NOT hidden`;
  return change(core, reader, [
    ensure("entryExists", sql`EXISTS (SELECT 1 FROM inboxEntries WHERE ${entry})`),
    sql`UPDATE inboxEntries SET ${assignment} WHERE ${entry}`,
  ]);
}

export function markRead(core: Core, reader: Reader, id: string): Promise<Unread> {
  return changeEntry(core, reader, id, sql`readAt = coalesce(readAt, ${core.now()})`);
}

export function archive(core: Core, reader: Reader, id: string): Promise<Unread> {
  return changeEntry(core, reader, id, sql`archived = true`);
}

export function markAllRead(core: Core, reader: Reader): Promise<Unread> {
  return change(core, reader, [
    sql`UPDATE inboxEntries SET readAt = ${core.now()} WHERE ${visible(reader)} AND readAt IS NULL`,
  ]);
}

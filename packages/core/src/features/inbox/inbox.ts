import { notFound } from "@shirase/contract/errors";
import type { InboxEntry, InboxPage, InboxQuery, ReadAll, Unread } from "@shirase/contract/inbox";
import { resolveContent, translate } from "@shirase/contract/wire";
import { and, desc, eq, inArray, isNotNull, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { alias, type SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import type { App } from "../../apps/app.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { serialCursor, toPage } from "../../platform/pages.ts";
import { bare } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { isRevoked } from "./access.ts";
import { withRenderedText } from "./liquid-entries.ts";
import { entryResources, inboxContents, inboxEntries, resourceRules } from "./schema.ts";
import { inboxesChangedIfWritten } from "./signals.ts";
import { UNTRANSLATED, withTranslation } from "./translations.ts";

/** Whose inbox. */
export interface Inbox {
  app: App;
  userId: string;
}

function theUser({ app, userId }: Inbox): SQL {
  return sql`${users.appId} = ${app.id} AND ${users.id} = ${userId}`;
}

/** The rules made since the user's entries were last brought up to date. */
function newRules(inbox: Inbox): SQL {
  return sql`FROM ${resourceRules} INDEXED BY resourceRules_user
    WHERE ${resourceRules.appId} = ${inbox.app.id} AND ${resourceRules.userId} IN ('', ${inbox.userId})
      AND ${resourceRules.id} > (SELECT ${users.appliedRule} FROM ${users} WHERE ${theUser(inbox)})`;
}

/** The ids of the user's entries that are about any of `resources`. */
function entriesAbout({ app, userId }: Inbox, resources: SQL | string): SQL {
  return sql`(SELECT ${entryResources.entryId} FROM ${entryResources}
    WHERE ${entryResources.appId} = ${app.id} AND ${entryResources.userId} = ${userId}
      AND ${entryResources.resource} IN (${resources}))`;
}

/** Past this many new rules, it is cheaper to look at each of the user's own entries that has a resource. */
const FEW_RULES = 100;

/** Hides and shows entries by the new rules. Its cost follows those while they are few, and else the user's inbox. */
function applyRules(inbox: Inbox): Statement[] {
  const { app, userId } = inbox;
  const own = alias(entryResources, "own");
  const hidden = sql`EXISTS (SELECT 1 FROM ${entryResources} AS ${own}
    WHERE ${own.entryId} = ${inboxEntries.id} AND ${isRevoked(app.id, sql`${own.userId}`, sql`${own.resource}`)})`;
  const named = entriesAbout(inbox, sql`SELECT ${resourceRules.resource} ${newRules(inbox)} LIMIT ${FEW_RULES}`);
  const all = sql`(SELECT ${entryResources.entryId} FROM ${entryResources}
    WHERE ${entryResources.appId} = ${app.id} AND ${entryResources.userId} = ${userId}
    LIMIT iif(EXISTS (SELECT 1 ${newRules(inbox)} LIMIT 1 OFFSET ${FEW_RULES}), -1, 0))`;
  const lastRuleOf = (owner: string): SQL => sql`(SELECT coalesce(max(${resourceRules.id}), 0) FROM ${resourceRules}
    WHERE ${resourceRules.appId} = ${app.id} AND ${resourceRules.userId} = ${owner})`;
  return [
    sql`UPDATE ${inboxEntries} SET ${bare(inboxEntries.hidden)} = NOT ${inboxEntries.hidden}
        WHERE ${inboxEntries.id} IN (SELECT * FROM ${named} UNION ALL SELECT * FROM ${all})
          AND ${inboxEntries.hidden} <> ${hidden}`,
    sql`UPDATE ${users} SET ${bare(users.appliedRule)} = max(${lastRuleOf("")}, ${lastRuleOf(userId)})
        WHERE ${theUser(inbox)} AND EXISTS (SELECT 1 ${newRules(inbox)})`,
  ];
}

type Filter = Pick<InboxQuery, "unread" | "archived" | "category">;

function listed({ app, userId }: Inbox, { unread, archived = false, category }: Filter): SQL | undefined {
  const content = alias(inboxContents, "content");
  const inCategory = sql`(SELECT ${content.category} FROM ${inboxContents} AS ${content}
    WHERE ${content.id} = ${inboxEntries.contentId}) = ${category ?? null}`;
  return and(
    eq(inboxEntries.appId, app.id),
    eq(inboxEntries.userId, userId),
    eq(inboxEntries.hidden, false),
    eq(inboxEntries.archived, archived),
    unread === undefined ? undefined : (unread ? isNull : isNotNull)(inboxEntries.readAt),
    category === undefined ? undefined : inCategory,
  );
}

export async function readInbox(core: Core, inbox: Inbox, query: InboxQuery): Promise<InboxPage> {
  const { notificationId, category } = inboxContents;
  const [[user], rows] = await core.db.batch([
    core.db
      .select({
        unread: users.unread,
        locale: sql<string | null>`coalesce(${users.locale}, ${users.deviceLocale})`.as("locale"),
        behind: sql<number>`EXISTS (SELECT 1 ${newRules(inbox)})`.as("behind"),
      })
      .from(users)
      .where(theUser(inbox)),
    core.db
      .select({
        id: inboxEntries.id,
        createdAt: inboxEntries.createdAt,
        readAt: inboxEntries.readAt,
        notificationId,
        category,
        contentId: inboxEntries.contentId,
        ...UNTRANSLATED,
      })
      .from(inboxEntries)
      .innerJoin(inboxContents, eq(inboxContents.id, inboxEntries.contentId))
      .where(and(listed(inbox, query), lt(inboxEntries.id, serialCursor("inb", query.cursor))))
      .orderBy(desc(inboxEntries.id))
      .limit(query.limit + 1),
  ]);
  if (user?.behind) {
    await commit(core, applyRules(inbox));
    return readInbox(core, inbox, query);
  }

  const locale = query.locale ?? user?.locale ?? null;
  const translated = await withTranslation(core, rows, locale);
  const entries = (await withRenderedText(core, inbox, translated, locale)).map((row): InboxEntry => {
    const shown = resolveContent(row.content, {
      notificationId: row.notificationId,
      siteUrl: inbox.app.siteUrl,
      locale,
    });
    const { url, actions = [], tag = null } = translate(row.content, locale);
    return {
      id: `inb_${row.id}`,
      notificationId: row.notificationId,
      title: shown.title,
      body: shown.body,
      url: url ? shown.navigate : null,
      icon: shown.icon ?? null,
      actions: (shown.actions ?? []).map(({ action, title, navigate, icon = null }, index) => ({
        action,
        title,
        url: actions[index]?.url ? navigate : null,
        icon,
      })),
      tag,
      category: row.category,
      data: shown.data ?? null,
      createdAt: iso(row.createdAt),
      readAt: iso(row.readAt),
      archived: query.archived ?? false,
    };
  });
  return { ...toPage(entries, query.limit), unread: user?.unread ?? 0 };
}

/** The last of the statements is the write. */
async function change(core: Core, inbox: Inbox, statements: Statement[]): Promise<Unread> {
  const count = core.db.select({ unread: users.unread }).from(users).where(theUser(inbox));
  const signal = inboxesChangedIfWritten(inbox.app.id, [inbox.userId]);
  const { ok, rows } = await transact(core, [...applyRules(inbox), ...statements, signal, count]);
  if (!ok) throw notFound("inbox entry");
  return rows(count)[0] ?? { unread: 0 };
}

function changeEntry(
  core: Core,
  inbox: Inbox,
  id: string,
  values: SQLiteUpdateSetSource<typeof inboxEntries>,
  differs: SQL,
): Promise<Unread> {
  const entry = sql`${inboxEntries.id} = ${serialOf("inb", id)} AND +${inboxEntries.appId} = ${inbox.app.id}
    AND ${inboxEntries.userId} = ${inbox.userId} AND NOT ${inboxEntries.hidden}`;
  return change(core, inbox, [
    ensure("entryExists", sql`EXISTS (SELECT 1 FROM ${inboxEntries} WHERE ${entry})`),
    core.db.update(inboxEntries).set(values).where(and(entry, differs)),
  ]);
}

export function markRead(core: Core, inbox: Inbox, id: string): Promise<Unread> {
  return changeEntry(core, inbox, id, { readAt: core.now() }, isNull(inboxEntries.readAt));
}

export function markUnread(core: Core, inbox: Inbox, id: string): Promise<Unread> {
  return changeEntry(core, inbox, id, { readAt: null }, isNotNull(inboxEntries.readAt));
}

export function setArchived(core: Core, inbox: Inbox, id: string, archived: boolean): Promise<Unread> {
  return changeEntry(core, inbox, id, { archived }, eq(inboxEntries.archived, !archived));
}

export function markAllRead(core: Core, inbox: Inbox, { upTo, resource, category }: ReadAll): Promise<Unread> {
  const chosen = and(
    listed(inbox, { unread: true, category }),
    upTo ? lte(inboxEntries.id, serialOf("inb", upTo)) : undefined,
    resource ? inArray(inboxEntries.id, entriesAbout(inbox, resource)) : undefined,
  );
  return change(core, inbox, [core.db.update(inboxEntries).set({ readAt: core.now() }).where(chosen)]);
}

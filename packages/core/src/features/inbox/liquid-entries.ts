import type { Attributes } from "@shirase/contract/attributes";
import type { Content } from "@shirase/contract/content";
import { and, eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { usersNamed } from "../../audience/indexes.ts";
import { inboxLocaleSql } from "../../audience/recipient.ts";
import { users } from "../../audience/schema.ts";
import { userScope } from "../../content/attributes.ts";
import { namesRead } from "../../content/check-liquid.ts";
import type { Message } from "../../content/message.ts";
import { renderFor, type Scopes } from "../../content/render.ts";
import { type Statement, selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, chunked, rowsOf } from "../../platform/sql.ts";
import { entryAttributes } from "./attributes-schema.ts";
import { inboxEntries } from "./schema.ts";

/*
 * A Liquid text is stored once, as any other, and rendered as it is read. Each entry keeps the attributes that the text
 * reads, so it says the same tomorrow, in whichever language is asked for.
 */

/** With `scopes` it is Liquid. */
export type StoredContent = Content & { scopes?: Scopes };

/** A snooze button works through a push's receipt, which an entry does not have. */
function withoutSnooze(content: Content): Content {
  const others = <Text extends Pick<Content, "actions">>(text: Text): Text => ({
    ...text,
    actions: text.actions?.filter(({ action }) => action !== "snooze"),
  });
  const locales = Object.entries(content.locales ?? {}).map(([tag, text]) => [tag, others(text)]);
  return { ...others(content), locales: content.locales && Object.fromEntries(locales) };
}

export function storedContent({ scopes, reminder, ...message }: Message): StoredContent {
  const content = reminder?.snoozable ? withoutSnooze(message.content) : message.content;
  return scopes ? { ...content, scopes } : content;
}

interface WantedEntry {
  contentId: string;
  userId: string;
  message: Message;
}

interface LiquidEntries<Entry> {
  /** Those whose text comes out unusable for their user. */
  unusable: Entry[];
  /** These follow the entries' own inserts, and write nothing for one that was left out. */
  writes: Statement[];
}

interface Reader {
  id: string;
  siteUrl: string;
  locale: string | null;
  attributes: string | null;
}

function insertAttributes(appId: string, rows: [string, string, Attributes][]): Statement {
  const { userId, contentId, attributes } = entryAttributes;
  return sql`INSERT OR IGNORE INTO ${entryAttributes} (${bare(entryAttributes.appId, contentId, userId, attributes)})
    SELECT ${appId}, ${inboxEntries.contentId}, ${inboxEntries.userId}, named.value -> 2
    FROM ${rowsOf(rows)} AS named CROSS JOIN ${inboxEntries}
      ON ${inboxEntries.contentId} = named.value ->> 0 AND ${inboxEntries.userId} = named.value ->> 1`;
}

/** It reads nothing unless one of the entries is Liquid. */
export async function planLiquidEntries<Entry extends WantedEntry>(
  core: Core,
  appId: string,
  entries: Entry[],
): Promise<LiquidEntries<Entry>> {
  const liquid = entries.filter(({ message }) => message.scopes);
  if (liquid.length === 0) return { unusable: [], writes: [] };
  const found = await selectAll(
    core,
    chunked([...new Set(liquid.map(({ userId }) => userId))]).map(
      (ids) => sql<Reader>`SELECT ${users.id}, ${users.attributes}, ${inboxLocaleSql(null, users)} AS locale,
        (SELECT ${apps.siteUrl} FROM ${apps} WHERE ${apps.id} = ${appId}) AS siteUrl
        FROM ${users} WHERE ${usersNamed(appId, ids)}`,
    ),
  );
  const readers = new Map(found.map((reader) => [reader.id, reader]));

  const unusable: Entry[] = [];
  const kept: [string, string, Attributes][] = [];
  for (const [message, alike] of Map.groupBy(liquid, (entry) => entry.message)) {
    const names = namesRead(message.content, "user");
    for (const entry of alike) {
      const reader = readers.get(entry.userId);
      if (!reader) continue;
      const all: Attributes = JSON.parse(reader.attributes ?? "{}");
      const read = Object.entries(all).filter(([name]) => names === "all" || names.includes(name));
      const person = { user: userScope(reader.id, all), locale: reader.locale };
      if (renderFor(message, person, reader.siteUrl).problem) unusable.push(entry);
      else if (read.length > 0) kept.push([entry.contentId, entry.userId, Object.fromEntries(read)]);
    }
  }
  return { unusable, writes: chunked(kept).map((rows) => insertAttributes(appId, rows)) };
}

/** The rows with each Liquid content as this user reads it. It reads nothing if none is Liquid. */
export async function withRenderedText<Row extends { contentId: string; content: StoredContent }>(
  core: Core,
  { app, userId }: { app: App; userId: string },
  rows: Row[],
  locale: string | null,
): Promise<Row[]> {
  const contentIds = rows.flatMap(({ contentId, content }) => (content.scopes ? contentId : []));
  if (contentIds.length === 0) return rows;
  const own = and(eq(entryAttributes.appId, app.id), eq(entryAttributes.userId, userId));
  const kept = await core.db
    .select()
    .from(entryAttributes)
    .where(and(own, among(entryAttributes.contentId, contentIds)));
  const byContent = new Map(kept.map(({ contentId, attributes }) => [contentId, attributes]));

  return rows.map((row) => {
    const { scopes, ...content } = row.content;
    if (!scopes) return row;
    const user = userScope(userId, byContent.get(row.contentId));
    const render = (language: string | null): Content =>
      renderFor({ content, scopes, push: false }, { user, locale: language }, app.siteUrl).content;
    const translated = render(locale);
    return { ...row, content: translated.title ? translated : render(null) };
  });
}

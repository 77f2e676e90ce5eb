import { type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Message } from "../../content/message.ts";
import type { SourcePage, Target } from "../../delivery/store/source.ts";
import type { Statement } from "../../platform/commit.ts";
import { bare, chunked, rowsOf } from "../../platform/sql.ts";
import { contentIdOf } from "./plan-entries.ts";
import { entryResources, inboxContents, inboxEntries } from "./schema.ts";

interface Successor {
  contentId: string;
  userId: string;
  replaceKey?: string;
  replacesEntry?: string;
}

const [newer, older] = [alias(inboxEntries, "newer"), alias(inboxEntries, "older")];

function replace(appId: string, successors: Successor[]): Statement[] {
  const field = (name: keyof Successor): SQL => sql.raw(`(named.value ->> '${name}')`);
  // An entry that did not fit the month's allowance is not there, and so replaces none.
  const stored = sql`${rowsOf(successors)} AS named CROSS JOIN ${inboxEntries} AS ${newer}
    ON ${newer.contentId} = ${field("contentId")} AND ${newer.userId} = ${field("userId")}`;
  const replaced = sql`SELECT ${older.id} AS entry, ${older.contentId} AS shown FROM ${stored} CROSS JOIN ${inboxEntries} AS ${older}
      ON ${older.appId} = ${appId} AND ${older.userId} = ${newer.userId} AND ${older.replaceKey} = ${field("replaceKey")}
      WHERE ${older.id} <> ${newer.id}
    UNION ALL SELECT ${older.id}, ${older.contentId} FROM ${stored} CROSS JOIN ${inboxEntries} AS ${older}
      ON ${older.contentId} = ${field("replacesEntry")} AND ${older.userId} = ${newer.userId}`;
  const ids = sql`(SELECT entry FROM (${replaced}))`;
  return [
    // Erasure finds a text through its entries, so none may be left without one.
    sql`DELETE FROM ${inboxContents} WHERE ${inboxContents.id} IN (SELECT shown FROM (${replaced}))
      AND NOT EXISTS (SELECT 1 FROM ${inboxEntries}
        WHERE ${inboxEntries.contentId} = ${inboxContents.id} AND ${inboxEntries.id} NOT IN ${ids})`,
    sql`DELETE FROM ${entryResources} WHERE ${entryResources.entryId} IN ${ids}`,
    sql`DELETE FROM ${inboxEntries} WHERE ${inboxEntries.id} IN ${ids}`,
    sql`UPDATE ${inboxEntries} SET ${bare(inboxEntries.replaceKey)} = ${field("replaceKey")}
      FROM ${rowsOf(successors)} AS named
      WHERE ${inboxEntries.contentId} = ${field("contentId")} AND ${inboxEntries.userId} = ${field("userId")}
        AND +${inboxEntries.replaceKey} IS NOT ${field("replaceKey")}`,
  ];
}

/** Removes the entries whose place a page's new ones take. These statements follow those that store the new ones. */
export function replaceEntries(
  { id, appId }: { id: string; appId: string },
  page: SourcePage,
  targets: Target[],
): Statement[] {
  const successors = targets.flatMap(({ userId, message: index }): Successor[] => {
    const message = page.messages[index] as Message;
    const { inbox, replaceKey, replacesEntry } = message;
    if (!inbox || userId === null || (replaceKey ?? replacesEntry) === undefined) return [];
    return [{ contentId: contentIdOf(id, message), userId, replaceKey, replacesEntry }];
  });
  return chunked(successors).flatMap((chunk) => replace(appId, chunk));
}

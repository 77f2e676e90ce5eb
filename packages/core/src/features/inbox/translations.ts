import type { Content, Translation } from "@shirase/contract/content";
import { bestLocale } from "@shirase/contract/locales";
import { sql } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import { inboxContents } from "./schema.ts";

interface Untranslated {
  contentId: string;
  content: Content;
  /** The languages that it has, as keys. */
  languages: Record<string, unknown>;
}

/** A content can be fifty times the size of what one user reads, so its translations stay in the database. */
export const UNTRANSLATED = {
  content: sql`json_remove(${inboxContents.content}, '$.locales')`
    .mapWith((text): Content => JSON.parse(text))
    .as("untranslated"),
  languages: sql`(SELECT json_group_object(key, 0) FROM json_each(${inboxContents.content}, '$.locales'))`
    .mapWith((text): Untranslated["languages"] => JSON.parse(text))
    .as("languages"),
};

/** Gives each content back the one translation that is closest to `locale`. */
export async function withTranslation<Row extends Untranslated>(
  core: Core,
  rows: Row[],
  locale: string | null,
): Promise<Row[]> {
  const wanted = rows.flatMap(({ contentId, languages }) => {
    const language = bestLocale(languages, locale);
    return language ? { contentId, language } : [];
  });
  if (wanted.length === 0) return rows;
  const language = sql`(wanted.value ->> 'language')`;
  const found = await core.db.all<{ id: string; language: string; text: string }>(sql`
    SELECT ${inboxContents.id}, ${language} AS language,
      ${inboxContents.content} -> ('$.locales.' || json_quote(${language})) AS text
    FROM ${rowsOf(wanted)} AS wanted CROSS JOIN ${inboxContents} ON ${inboxContents.id} = wanted.value ->> 'contentId'`);
  const byId = new Map(found.map((row) => [row.id, { [row.language]: JSON.parse(row.text) as Translation }]));
  return rows.map((row) => ({ ...row, content: { ...row.content, locales: byId.get(row.contentId) } }));
}

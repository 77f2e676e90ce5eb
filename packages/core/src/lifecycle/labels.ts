import { LABELS_LISTED, type LabelsInUse } from "@shirase/contract/labels";
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { subscriptionLabels, userTags } from "../audience/schema.ts";
import { notifications } from "../delivery/store/schema.ts";
import { reminders, schedules } from "../features/reminders/schema.ts";
import { transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";

type Names = SQL<{ name: string | null }>;

/** Categories have no index, so this many rows of each table are read for them. */
const ROWS_SAMPLED = 200;

/** Steps from each value to the next in the index, so a label costs one row however many hold it. */
function distinctValues(column: SQLiteColumn, ofApp: SQL, prefix = ""): Names {
  return sql`WITH RECURSIVE found(value) AS (
      SELECT ${prefix}
      UNION ALL
      SELECT (SELECT min(${column}) FROM ${column.table} WHERE ${ofApp} AND ${column} > found.value)
      FROM found WHERE substr(found.value, 1, ${prefix.length}) = ${prefix} LIMIT ${LABELS_LISTED + 1})
    SELECT substr(value, ${prefix.length + 1}) AS name FROM found WHERE substr(value, 1, ${prefix.length}) = ${prefix}`;
}

function categoriesIn(column: SQLiteColumn, ofApp: SQL, order: SQL = sql``): Names {
  return sql`SELECT ${column} ->> 'category' AS name FROM ${column.table} WHERE ${ofApp} ${order} LIMIT ${ROWS_SAMPLED}`;
}

/** Suggestions for a form. Their cost does not grow with the app. */
export async function listLabels(core: Core, appId: string): Promise<LabelsInUse> {
  const ofApp = (table: { appId: SQLiteColumn }): SQL => sql`${table.appId} = ${appId}`;
  const tags = [
    distinctValues(subscriptionLabels.label, ofApp(subscriptionLabels), "tag:"),
    distinctValues(userTags.tag, ofApp(userTags)),
  ];
  const topics = [distinctValues(subscriptionLabels.label, ofApp(subscriptionLabels), "topic:")];
  const categories = [
    categoriesIn(notifications.message, ofApp(notifications), sql`ORDER BY ${notifications.id} DESC`),
    categoriesIn(schedules.script, ofApp(schedules)),
    categoriesIn(reminders.script, ofApp(reminders)),
  ];
  const { rows } = await transact(core, [...tags, ...topics, ...categories]);

  function merged(queries: Names[]): string[] {
    const names = queries.flatMap((query) => rows(query).flatMap(({ name }) => name || []));
    return [...new Set(names)].sort().slice(0, LABELS_LISTED);
  }
  return { tags: merged(tags), topics: merged(topics), categories: merged(categories) };
}

import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { among } from "../../platform/sql.ts";

/** Whether the list at `path` in a JSON column has one of the items. */
export function listHas(column: SQLWrapper, path: string, items: string[]): SQL {
  return sql`EXISTS (SELECT 1 FROM json_each(${column}, ${path}) AS item WHERE ${among(sql`item.value`, items)})`;
}

/** The column's JSON with the items taken out of the list at `path`. */
export function withoutItems(column: SQLWrapper, path: string, items: string[]): SQL {
  return sql`json_replace(${column}, ${path}, json((
    SELECT json_group_array(item.value) FROM json_each(${column}, ${path}) AS item
    WHERE NOT ${among(sql`item.value`, items)})))`;
}

/** A JSON list, which may be NULL, with the item in it. */
export function withItem(list: SQLWrapper, item: string): SQL {
  return sql`json((SELECT json_group_array(value) FROM (SELECT value FROM json_each(${list}) UNION SELECT ${item})))`;
}

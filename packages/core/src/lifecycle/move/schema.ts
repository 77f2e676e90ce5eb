import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The rows of a leaving team that were written since its move began, each once, under its latest `seq`. */
export const moveChanges = sqliteTable(
  "moveChanges",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    team: integer().notNull(),
    tableName: text().notNull(),
    row: integer().notNull(),
  },
  (table) => [
    index("moveChanges_team").on(table.team),
    index("moveChanges_row").on(table.team, table.tableName, table.row),
  ],
);

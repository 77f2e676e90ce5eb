import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

// SQLite's own tables. They are in no schema.ts, since no migration may create them.

export const sqliteMaster = sqliteTable("sqlite_master", {
  type: text().notNull(),
  name: text().notNull(),
  tableName: text("tbl_name").notNull(),
  definition: text("sql").notNull(),
});

export const sqliteSequence = sqliteTable("sqlite_sequence", { name: text().notNull(), seq: integer().notNull() });

import type { FinalOutcome } from "@shirase/contract/notifications";
import type { ReasonCode } from "@shirase/contract/reasons";
import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** `subscribers` is the day's net change, kept by triggers. */
export type Metric = FinalOutcome | "displayed" | "clicked" | "subscribers";

/** Never pruned, so totals outlive the logs. A delivery counts on the day (UTC) on which it was planned. */
export const dailyCounts = sqliteTable(
  "dailyCounts",
  {
    appId: text().notNull(),
    metric: text().$type<Metric>().notNull(),
    day: text().notNull(),
    reason: text().$type<ReasonCode | "">().notNull(),
    count: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.metric, table.day, table.reason] })],
);

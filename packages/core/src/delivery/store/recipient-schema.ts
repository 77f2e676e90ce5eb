import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/**
 * Leads from a recipient to the sends that named them and have no delivery to show for it. `recipient` is `user:…`,
 * also for one who was excepted, `endpoint:…`, or a subscription's id. A row is pruned with its notification.
 */
export const namedRecipients = sqliteTable(
  "namedRecipients",
  { appId: text().notNull(), recipient: text().notNull(), notificationId: text().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.recipient, table.notificationId] }),
    index("namedRecipients_notification").on(table.notificationId),
  ],
);

/**
 * Leads from a user to their deliveries on devices that have since changed hands or been deleted. Triggers write it,
 * so it can name a device that has come back to the user.
 */
export const formerDevices = sqliteTable(
  "formerDevices",
  {
    appId: text().notNull(),
    userId: text().notNull(),
    subscriptionId: integer().notNull(),
    leftAt: integer().notNull(),
    /** When the logs were last known to reach back to `leftAt`. */
    neededAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.userId, table.subscriptionId] }),
    index("formerDevices_subscription").on(table.subscriptionId),
    index("formerDevices_age").on(table.neededAt),
  ],
);

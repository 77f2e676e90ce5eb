import { Outcome } from "@shirase/contract/notifications";
import { type SQL, sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import { bare, excluded, insertAll, rowsOf } from "../../platform/sql.ts";
import type { Delivery } from "./deliveries.ts";
import type { BatchRow, NotificationRow } from "./schema.ts";
import type { DeliveryStatus } from "./tally.ts";
import { variantCounts } from "./variant-schema.ts";

/** Counts how the deliveries have changed since `before`, which is empty for new ones. One row for each variant. */
export function tallyVariants(
  { id: notificationId, appId }: Pick<NotificationRow, "id" | "appId">,
  messages: Message[],
  before: DeliveryStatus[],
  after: Delivery[],
): Statement[] {
  const changes = after.flatMap(({ message, outcome, code }, slot) => {
    const was = before[slot]?.outcome;
    return messages[message]?.compared && code !== "holdout" && was !== outcome ? { message, was, outcome } : [];
  });
  if (changes.length === 0) return [];
  const rows = [...Map.groupBy(changes, ({ message }) => message)].map(([variant, own]) => {
    const net = (counted: Outcome): number =>
      own.reduce((sum, { was, outcome }) => sum + Number(outcome === counted) - Number(was === counted), 0);
    return { notificationId, appId, variant, ...Object.fromEntries(Outcome.options.map((each) => [each, net(each)])) };
  });
  const sums = Outcome.options
    .map((outcome) => variantCounts[outcome])
    .map((column) => sql`${bare(column)} = ${column} + ${excluded(column)}`);
  return [sql`${insertAll(variantCounts, rows)} WHERE true ON CONFLICT DO UPDATE SET ${sql.join(sums, sql`, `)}`];
}

/** Counts first receipts. Only a variant has a row to update. */
export function tallyVariantReceipts(batch: BatchRow, displayed: Delivery[], clicked: Delivery[]): Statement[] {
  if (batch.messages) return [];
  const added = (event: "displayed" | "clicked", deliveries: Delivery[]): SQL =>
    sql`${bare(variantCounts[event])} = ${variantCounts[event]} + (SELECT count(*)
      FROM ${rowsOf(deliveries.map(({ message }) => message))} WHERE value = ${variantCounts.variant})`;
  return [
    sql`UPDATE ${variantCounts} SET ${added("displayed", displayed)}, ${added("clicked", clicked)}
      WHERE ${variantCounts.notificationId} = ${batch.notificationId}`,
  ];
}

import { sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import { ensure } from "../../platform/commit.ts";
import type { NotificationRow } from "./schema.ts";
import { notifications } from "./schema.ts";

/** Of two writers that read the same revision, only the first commits. */
export function ensureRevision({ id, revision }: Pick<NotificationRow, "id" | "revision">): Statement {
  const stored = sql`SELECT ${notifications.revision} FROM ${notifications} WHERE ${notifications.id} = ${id}`;
  return ensure("notificationUnchanged", sql`(${stored}) = ${revision}`);
}

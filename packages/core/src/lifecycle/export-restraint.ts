import type { UserExport } from "@shirase/contract/user-export";
import { and, eq, sql } from "drizzle-orm";
import type { UserRow } from "../audience/schema.ts";
import { digestEvents, digestItems, digests } from "../features/digests/schema.ts";
import { replaceKeys } from "../features/replace-keys/schema.ts";
import type { Core } from "../platform/core.ts";
import { iso } from "../platform/time.ts";

export type RestraintLists = Pick<UserExport, "cappedPushes" | "replaceKeys" | "digestItems">;

/** A page of what caps, replace keys and open digests hold on a user. */
export async function readRestraintLists(
  core: Core,
  user: UserRow,
  { limit, offset }: { limit: number; offset: number },
): Promise<RestraintLists> {
  const { message, notificationId } = digestEvents;
  const [keys, items] = await core.db.batch([
    core.db
      .select({ replaceKey: replaceKeys.key, notificationId: replaceKeys.notificationId })
      .from(replaceKeys)
      .where(and(eq(replaceKeys.appId, user.appId), eq(replaceKeys.userId, user.id)))
      .orderBy(replaceKeys.key)
      .limit(limit)
      .offset(offset),
    core.db
      .select({
        digestId: digestItems.digestId,
        notificationId,
        key: sql<string>`${message} ->> '$.digest.key'`.as("key"),
        actor: sql<string | null>`${message} ->> '$.digest.actor'`.as("actor"),
        content: sql<string>`json_remove(${message} -> 'content', '$.locales')`.as("content"),
        dueAt: digests.dueAt,
      })
      .from(digestItems)
      .innerJoin(digestEvents, and(eq(digestEvents.appId, digestItems.appId), eq(digestEvents.id, digestItems.eventId)))
      .leftJoin(digests, eq(digests.id, digestItems.digestId))
      .where(and(eq(digestItems.appId, user.appId), eq(digestItems.userId, user.id)))
      .orderBy(digestItems.digestId, sql`${digestItems}.rowid`)
      .limit(limit)
      .offset(offset),
  ]);
  return {
    cappedPushes: (user.cappedPushes?.pushes ?? []).slice(offset, offset + limit).map(([at]) => ({ sentAt: iso(at) })),
    replaceKeys: keys,
    digestItems: items.map(({ dueAt, ...item }) => ({
      ...item,
      content: JSON.parse(item.content),
      closesAt: iso(dueAt),
    })),
  };
}

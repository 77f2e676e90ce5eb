import { sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { NotificationRow } from "../../delivery/store/schema.ts";
import type { SourcePage, Target } from "../../delivery/store/source.ts";
import type { Statement } from "../../platform/commit.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { chunked, rowsOf, upsert } from "../../platform/sql.ts";
import { isRevoked } from "./access.ts";
import { inboxContents } from "./schema.ts";

export interface PlannedEntries {
  stored: number;
  overLimit: number;
  /** Whether the target's entry did not fit the month's allowance. */
  isOverLimit(target: Target): boolean;
  writes: Statement[];
}

type Entry = [contentId: string, userId: string];

export function contentIdOf(notificationId: string, message: Pick<Message, "position"> | undefined): string {
  return `${notificationId}.${message?.position ?? 0}`;
}

function insertEntries(appId: string, entries: Entry[], now: number): Statement[] {
  const named = sql`${rowsOf(entries)} AS named CROSS JOIN inboxContents AS content ON content.id = named.value ->> 0`;
  // A revoke that lands between the planner's read and this write still hides the entry.
  const hidden = sql`EXISTS (SELECT 1 FROM json_each(content.resources) AS thing WHERE ${isRevoked(appId, sql`users.id`, sql`thing.value`)})`;
  return [
    sql`INSERT OR IGNORE INTO inboxEntries (appId, userId, contentId, hidden, createdAt)
        SELECT users.appId, users.id, content.id, ${hidden}, ${now}
        FROM ${named} CROSS JOIN users ON users.appId = ${appId} AND users.id = named.value ->> 1`,
    sql`INSERT OR IGNORE INTO entryResources (appId, userId, resource, entryId)
        SELECT entry.appId, entry.userId, thing.value, entry.id FROM ${named} CROSS JOIN json_each(content.resources) AS thing
        CROSS JOIN inboxEntries AS entry ON entry.contentId = content.id AND entry.userId = named.value ->> 1`,
  ];
}

/** The inbox entries for a page's targets: one for each user and message, as far as `room` allows. */
export async function planEntries(
  core: Core,
  notification: NotificationRow,
  page: SourcePage,
  targets: Target[],
  room: number,
): Promise<PlannedEntries> {
  const { id: notificationId, appId } = notification;
  const entryOf = ({ message, userId }: Target): Entry => [
    contentIdOf(notificationId, page.messages[message]),
    userId ?? "",
  ];
  const wanted = new Map(
    targets
      .filter(({ userId, message }) => userId !== null && page.messages[message]?.inbox)
      .map((target) => [String(entryOf(target)), target]),
  );
  // A user's devices can lie on several pages, and the walk over users comes by them once more.
  const earlier = notification.entries === 0 ? [] : chunked([...wanted.values()].map(entryOf));
  const existing = await selectAll<{ contentId: string; userId: string }>(
    core,
    earlier.map(
      (chunk) =>
        sql`SELECT contentId, userId FROM ${rowsOf(chunk)} CROSS JOIN inboxEntries ON contentId = value ->> 0 AND userId = value ->> 1`,
    ),
  );
  for (const { contentId, userId } of existing) wanted.delete(String([contentId, userId]));

  const fitting = [...wanted.values()].slice(0, room);
  const left = new Set([...wanted.keys()].slice(fitting.length));
  const createdAt = core.now();
  const used = new Set(fitting.map(({ message }) => message));
  const contents = page.messages.flatMap(({ content, category = null, resources = [] }, index) =>
    used.has(index)
      ? {
          id: contentIdOf(notificationId, page.messages[index]),
          appId,
          notificationId,
          category,
          resources,
          createdAt,
          content,
        }
      : [],
  );
  return {
    stored: fitting.length,
    overLimit: left.size,
    isOverLimit: (target) => left.has(String(entryOf(target))),
    writes: [
      ...upsert(inboxContents, ["id"], contents),
      ...chunked(fitting.map(entryOf)).flatMap((chunk) => insertEntries(appId, chunk, createdAt)),
    ],
  };
}

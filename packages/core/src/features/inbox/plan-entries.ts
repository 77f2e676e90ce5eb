import { and, isNull, sql } from "drizzle-orm";
import { users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import type { PlannedEntries, Planning } from "../../delivery/plan/decide.ts";
import type { Delivery } from "../../delivery/store/deliveries.ts";
import type { BatchRow } from "../../delivery/store/schema.ts";
import type { SourcePage, Target } from "../../delivery/store/source.ts";
import type { Statement } from "../../platform/commit.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { bare, chunked, rowsOf, upsert } from "../../platform/sql.ts";
import { isRevoked } from "./access.ts";
import { planLiquidEntries, storedContent } from "./liquid-entries.ts";
import { entryResources, inboxContents, inboxEntries } from "./schema.ts";
import { inboxesChanged, inboxesChangedIfWritten } from "./signals.ts";

type Entry = [contentId: string, userId: string];

export function contentIdOf(
  notificationId: string,
  message: Pick<Message, "position" | "variantIndex"> | undefined,
): string {
  return `${notificationId}.${message?.position ?? message?.variantIndex ?? 0}`;
}

/** Joins the entry that a `named` row of type `Entry` stands for. */
const NAMED_ENTRY = sql`CROSS JOIN ${inboxEntries}
  ON ${inboxEntries.contentId} = named.value ->> 0 AND ${inboxEntries.userId} = named.value ->> 1`;

function insertEntries(appId: string, entries: Entry[], now: number): Statement[] {
  const [entry, link] = [inboxEntries, entryResources];
  const named = sql`${rowsOf(entries)} AS named CROSS JOIN ${inboxContents} ON ${inboxContents.id} = named.value ->> 0`;
  const things = sql`json_each(${inboxContents.resources}) AS thing`;
  // A revoke that lands between the planner's read and this write still hides the entry.
  const hidden = sql`EXISTS (SELECT 1 FROM ${things} WHERE ${isRevoked(appId, sql`${users.id}`, sql`thing.value`)})`;
  return [
    sql`INSERT OR IGNORE INTO ${entry} (${bare(entry.appId, entry.userId, entry.contentId, entry.hidden, entry.createdAt)})
        SELECT ${users.appId}, ${users.id}, ${inboxContents.id}, ${hidden}, ${now}
        FROM ${named} CROSS JOIN ${users} ON ${users.appId} = ${appId} AND ${users.id} = named.value ->> 1`,
    sql`INSERT OR IGNORE INTO ${link} (${bare(link.appId, link.userId, link.resource, link.entryId)})
        SELECT ${entry.appId}, ${entry.userId}, thing.value, ${entry.id} FROM ${named} CROSS JOIN ${things} ${NAMED_ENTRY}`,
  ];
}

export function markClickedRead(core: Core, batch: BatchRow, deliveries: Delivery[]): Statement[] {
  if (deliveries.length === 0) return [];
  const entries = deliveries.map(({ message, userId }) => [
    contentIdOf(batch.notificationId, batch.messages?.[message] ?? { variantIndex: message }),
    userId,
  ]);
  const clicked = sql`${inboxEntries.id} IN (SELECT ${inboxEntries.id} FROM ${rowsOf(entries)} AS named ${NAMED_ENTRY})`;
  return [
    core.db
      .update(inboxEntries)
      .set({ readAt: core.now() })
      .where(and(isNull(inboxEntries.readAt), clicked)),
    inboxesChangedIfWritten(
      batch.appId,
      deliveries.flatMap(({ userId }) => userId ?? []),
    ),
  ];
}

/** The inbox entries for a page's targets: one for each user and message, as far as `room` allows. */
export async function planEntries(
  core: Core,
  notification: Planning["notification"],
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
        sql`SELECT ${inboxEntries.contentId}, ${inboxEntries.userId} FROM ${rowsOf(chunk)} AS named ${NAMED_ENTRY}`,
    ),
  );
  for (const { contentId, userId } of existing) wanted.delete(String([contentId, userId]));
  const liquid = await planLiquidEntries(
    core,
    appId,
    [...wanted].flatMap(([key, target]) => {
      const message = page.messages[target.message];
      const [contentId, userId] = entryOf(target);
      return message?.scopes ? { key, contentId, userId, message } : [];
    }),
  );
  for (const { key } of liquid.unusable) wanted.delete(key);

  const fitting = [...wanted.values()].slice(0, room);
  const left = new Set([...wanted.keys()].slice(fitting.length));
  const createdAt = core.now();
  const used = new Set(fitting.map(({ message }) => message));
  const contents = page.messages.flatMap((message, index) =>
    used.has(index)
      ? {
          id: contentIdOf(notificationId, message),
          appId,
          notificationId,
          category: message.category ?? null,
          resources: message.resources ?? [],
          createdAt,
          content: storedContent(message),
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
      ...(fitting.length > 0
        ? [
            inboxesChanged(
              appId,
              fitting.flatMap(({ userId }) => userId ?? []),
            ),
          ]
        : []),
      ...liquid.writes,
    ],
  };
}

import { ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { snoozeSeconds } from "@shirase/contract/wire";
import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { apps } from "../../apps/schema.ts";
import type { Message } from "../../content/message.ts";
import type { Delivery } from "../../delivery/store/deliveries.ts";
import { indexNamedRecipients } from "../../delivery/store/recipient-index.ts";
import { ensureRevision } from "../../delivery/store/revision.ts";
import { type BatchRow, notifications } from "../../delivery/store/schema.ts";
import type { PersonalSource } from "../../delivery/store/source.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { localTimeOf, slotOf } from "../../platform/local-time.ts";
import { among, startsWith } from "../../platform/sql.ts";
import { due, waking } from "../../platform/wakes.ts";
import { reminderMessage, stillWanted } from "./due-reminders.ts";
import { type ReminderRow, reminders } from "./schema.ts";

/*
 * A snooze is a personal send that waits. Its `occurrence` is `snooze:REMINDER:SLOT/NUMBER`, and a push knows its own
 * number. So however often, and on however many devices, one push is snoozed, there is one more.
 */

interface Snooze {
  row: ReminderRow;
  /** Of the occurrence that is sent again. */
  localTime: string;
  number: number;
  at: number;
}

function prefixOf({ row, localTime }: Pick<Snooze, "row" | "localTime">): string {
  return `snooze:${row.id}:${slotOf(row, localTime)}/`;
}

function ofApp({ appId }: ReminderRow, selected: SQL): SQL | undefined {
  return and(eq(notifications.appId, appId), isNotNull(notifications.occurrence), selected);
}

/** The inbox has the occurrence already. */
function sourceOf({ row, localTime, number, at }: Snooze): PersonalSource {
  const message: Message = { ...reminderMessage(row, localTime, number), inbox: undefined, position: 0 };
  return { kind: "personal", sends: [{ userId: row.userId, at, message }] };
}

/** It must not write back a user who has just been erased, whose reminders go first. */
function ensureExists({ id }: ReminderRow): Statement {
  return ensure("reminderExists", sql`EXISTS (SELECT 1 FROM ${reminders} WHERE ${reminders.id} = ${id})`);
}

function insertSnooze(core: Core, snooze: Snooze): Statement[] {
  const { row, at } = snooze;
  const occurrence = prefixOf(snooze) + snooze.number;
  const taken = sql`SELECT 1 FROM ${notifications} WHERE ${ofApp(row, eq(notifications.occurrence, occurrence))}`;
  const notification = {
    id: newId("ntf", core.now()),
    appId: row.appId,
    kind: "bulk",
    source: sourceOf(snooze),
  } as const;
  return [
    ensureExists(row),
    ensure("notSnoozed", sql`NOT EXISTS (${taken})`),
    core.db
      .insert(notifications)
      .values({
        ...{ ...notification, occurrence, startAt: at, ...due(core, at), createdAt: core.now() },
        teamId: sql`(SELECT ${apps.teamId} FROM ${apps} WHERE ${apps.id} = ${row.appId})`,
        audience: "A user who snoozed a reminder",
        // The reminders' queue has no share for each team, and each move of a snooze enqueues a call.
        queue: "direct",
      })
      .returning(waking(notifications, "plan")),
    ...indexNamedRecipients(notification),
  ];
}

/** Sends the latest occurrence again at `at`. A snooze that is still waiting moves there. */
export async function snoozeWrites(core: Core, row: ReminderRow, at: number): Promise<Statement[]> {
  if (!row.enabled) throw new ShiraseError("CONFLICT", "This reminder is paused. Resume it first.");
  if (row.lastDate === null)
    throw new ShiraseError("CONFLICT", "This reminder has not gone out yet, so there is nothing to snooze.");
  const latest = { row, localTime: localTimeOf(row, row.lastDate) };
  const { id, revision, occurrence, dueAt, canceledAt } = notifications;
  const rows = await core.db
    .select({ id, revision, occurrence, dueAt, canceledAt })
    .from(notifications)
    .where(ofApp(row, startsWith(occurrence, prefixOf(latest))));
  const earlier = rows.map((each) => ({ ...each, number: Number(each.occurrence?.split("/").at(-1)) }));
  const waiting = earlier.find((each) => each.dueAt !== null && each.canceledAt === null);
  if (waiting) {
    const source = sourceOf({ ...latest, number: waiting.number, at });
    const move = core.db
      .update(notifications)
      .set({ source, startAt: at, ...due(core, at), revision: waiting.revision + 1 })
      .where(eq(id, waiting.id));
    return [ensureExists(row), ensureRevision(waiting), move.returning(waking(notifications, "plan"))];
  }
  const number = Math.max(0, ...earlier.map((each) => each.number)) + 1;
  if (number > LIMITS.snoozes)
    throw new ShiraseError("CONFLICT", `An occurrence can be snoozed ${LIMITS.snoozes} times, and this one has been.`);
  return insertSnooze(core, { ...latest, number, at });
}

/** For pushes whose snooze button was pressed. How long is the reminder's to say, and never the device's. */
export async function snoozePushes(core: Core, batch: BatchRow, deliveries: Delivery[]): Promise<void> {
  const pushed = deliveries.flatMap(({ message, attempts }) => (attempts > 0 && batch.messages?.[message]) || []);
  const ids = pushed.flatMap(({ reminder }) => reminder?.id ?? []);
  const rows = ids.length > 0 ? await core.db.select().from(reminders).where(among(reminders.id, ids)) : [];
  for (const row of rows) {
    const { reminder, content } = pushed.find((message) => message.reminder?.id === row.id) as Required<Message>;
    const seconds = snoozeSeconds(row.script.payload) ?? snoozeSeconds(content);
    const number = (reminder.snoozes ?? 0) + 1;
    if (seconds === undefined || number > LIMITS.snoozes || !stillWanted(row, reminder)) continue;
    const at = core.now() + seconds * 1000;
    await commit(core, insertSnooze(core, { row, localTime: reminder.localTime, number, at }));
  }
}

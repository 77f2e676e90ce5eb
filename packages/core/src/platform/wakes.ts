import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Core } from "./core.ts";
import { describeError } from "./log.ts";
import { chunked } from "./sql.ts";

export type QueueName = "direct" | "bulk" | "events" | "dead";

/** A wake-up call. D1 holds the work itself, so losing, repeating or delaying one changes nothing. */
export type Wake =
  | { kind: "plan"; id: string }
  | { kind: "send"; id: number }
  | { kind: "bury"; id: number }
  | { kind: "webhook"; id: string };

export interface ReceiptMessage {
  kind: "receipt";
  batchId: number;
  slot: number;
  event: "displayed" | "clicked";
}

export type QueueMessage = Wake | ReceiptMessage;

/** What a statement returns, through `waking`, for each row of work that it wrote. */
export interface WakeRow {
  wake: Wake["kind"];
  id: Wake["id"];
  appId: string;
  queue: QueueName;
  dueAt: number | null;
}

/** How far ahead cron enqueues. Over two minutes, so that one missed run makes nothing late. */
export const LOOK_AHEAD = 150_000;
/**
 * A wake-up call that is at most this early is made again, since two machines' clocks differ. An earlier one is a
 * repeat: whoever set the time enqueued a call for it. Made again, repeats would pile up, one more for each step.
 */
export const CLOCK_SKEW = 10_000;
const MAX_DELAY_SECONDS = 86_400;
const MAX_SEND_BATCH = 100;

/** A table whose rows are work: it has `workColumns`. */
export type WorkTable = SQLiteTable & Record<"id" | "appId" | "queue" | "dueAt" | "sweepAt" | "sweeps", SQLiteColumn>;

/** The selection to give `.returning()`, so that `commit` enqueues the rows. */
export function waking(table: WorkTable, kind: Wake["kind"] | SQL): Record<keyof WakeRow, SQLiteColumn | SQL.Aliased> {
  const { id, appId, queue, dueAt } = table;
  return { wake: sql`${kind}`.as("wake"), id, appId, queue, dueAt };
}

/** The same for raw SQL. */
export function returningWakes(table: WorkTable, kind: Wake["kind"] | SQL): SQL {
  return sql`RETURNING ${kind} AS wake, ${table.id}, ${table.appId}, ${table.queue}, ${table.dueAt}`;
}

/** The work columns of a row whose next step is due at `dueAt`, or never. */
export function due(core: Core, dueAt: number | null): { dueAt: number | null; sweepAt: number | null; sweeps: 0 } {
  if (dueAt === null) return { dueAt, sweepAt: null, sweeps: 0 };
  const now = core.now();
  // Distant work is enqueued by cron shortly before its time, so that it does not hang on one long-delayed message.
  const sweepAt = dueAt > now + LOOK_AHEAD ? dueAt - LOOK_AHEAD : Math.max(dueAt, now) + core.settings.stallAfterMs;
  return { dueAt, sweepAt, sweeps: 0 };
}

/** Never throws: the rows are committed, and the sweeper finds whatever could not be enqueued. */
export async function enqueue(core: Core, rows: WakeRow[]): Promise<void> {
  const now = core.now();
  for (const [queue, waiting] of Map.groupBy(rows, (row) => row.queue)) {
    const messages = waiting.flatMap(({ wake, id, dueAt }) => {
      if (dueAt === null) return [];
      const delaySeconds = Math.max(0, Math.ceil((dueAt - now) / 1000));
      return delaySeconds > MAX_DELAY_SECONDS ? [] : [{ body: { kind: wake, id } as Wake, delaySeconds }];
    });
    try {
      for (const chunk of chunked(messages, MAX_SEND_BATCH)) await core.queues[queue].sendBatch(chunk);
    } catch (error) {
      core.log("warn", "enqueue.failed", { queue, error: describeError(error) });
    }
  }
}

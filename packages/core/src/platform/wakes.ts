import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Core, Services } from "./core.ts";
import { describeError } from "./log.ts";
import type { QueueMessage, QueueName, TeamMessage, Wake } from "./messages.ts";
import { takeShare } from "./shares.ts";
import { chunked } from "./sql.ts";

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
/** They share one invocation's connections. Higher, and the last of them waits longer; lower, and each costs D1 more. */
const BATCHES_PER_MESSAGE = 20;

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
export function due(core: Services, dueAt: number | null): { dueAt: number | null; sweepAt: number | null; sweeps: 0 } {
  if (dueAt === null) return { dueAt, sweepAt: null, sweeps: 0 };
  const now = core.now();
  // Distant work is enqueued by cron shortly before its time, so that it does not hang on one long-delayed message.
  const sweepAt = dueAt > now + LOOK_AHEAD ? dueAt - LOOK_AHEAD : Math.max(dueAt, now) + core.settings.stallAfterMs;
  return { dueAt, sweepAt, sweeps: 0 };
}

/** An app's direct batches that are due together share a message. Any other row has its own. */
function sharingMessages(rows: WakeRow[], delayOf: (row: WakeRow) => number): [WakeRow, ...WakeRow[]][] {
  const groups = Map.groupBy(rows, (row) =>
    row.wake === "send" && row.queue === "direct" ? `${row.appId} ${delayOf(row)}` : row,
  );
  return [...groups.values()].flatMap((group) => chunked(group, BATCHES_PER_MESSAGE) as [WakeRow, ...WakeRow[]][]);
}

type Routing = (services: Services, home: QueueName, team: number | undefined, dueAt: number) => QueueName;

/** Never throws: the rows are committed, and the sweeper finds whatever could not be enqueued. */
export async function enqueue(core: Core, rows: WakeRow[], route: Routing = takeShare): Promise<void> {
  const now = core.now();
  const delayOf = ({ dueAt }: WakeRow): number => Math.max(0, Math.ceil(((dueAt ?? Infinity) - now) / 1000));
  const near = rows.filter((row) => delayOf(row) <= MAX_DELAY_SECONDS);
  let teams: Map<string, number> | undefined;
  for (const [queue, waiting] of Map.groupBy(near, (row) => row.queue)) {
    try {
      if (core.team === null)
        teams ??= await core.plugins.teamsOfApps(
          core,
          near.map(({ appId }) => appId),
        );
      const messages = sharingMessages(waiting, delayOf).map(([row, ...others]) => {
        const location = { team: core.team ?? teams?.get(row.appId), database: core.database };
        const more = others.length > 0 ? { more: others.map(({ id }) => id) } : {};
        return {
          body: { kind: row.wake, id: row.id, ...more, ...location } as TeamMessage,
          delaySeconds: delayOf(row),
        };
      });
      const routed = Map.groupBy(messages, ({ body, delaySeconds }) =>
        route(core, queue, body.team, now + delaySeconds * 1000),
      );
      for (const [name, own] of routed) await sendMessages(core, name, own);
    } catch (error) {
      core.log("warn", "enqueue.failed", { queue, error: describeError(error) });
    }
  }
}

/** For work that keeps within its team's share by itself. */
export function enqueueUncounted(core: Core, rows: WakeRow[]): Promise<void> {
  return enqueue(core, rows, (_, home) => home);
}

export async function sendMessages(
  services: Services,
  queue: QueueName,
  messages: MessageSendRequest<QueueMessage>[],
): Promise<void> {
  for (const chunk of chunked(messages, MAX_SEND_BATCH)) await services.queues[queue].sendBatch(chunk);
}

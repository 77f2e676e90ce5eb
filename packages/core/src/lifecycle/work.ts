import type { SQL } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { webhooks } from "../apps/events-schema.ts";
import { buryExhausted, plan, send } from "../delivery/pipeline.ts";
import { rescue } from "../delivery/send/dead-letters.ts";
import { BATCH_WAKE } from "../delivery/store/batches.ts";
import { batches, notifications } from "../delivery/store/schema.ts";
import { closeDigest } from "../features/digests/close.ts";
import { digests } from "../features/digests/schema.ts";
import { pollDueFeed } from "../features/feeds/poll.ts";
import { feeds } from "../features/feeds/schema.ts";
import { advanceJourney } from "../features/journeys/advance.ts";
import { journeys } from "../features/journeys/schema.ts";
import { deliverWebhook } from "../features/webhooks/deliver.ts";
import type { Core } from "../platform/core.ts";
import type { Wake } from "../platform/messages.ts";
import type { WorkTable } from "../platform/wakes.ts";

type WakeId = Wake["id"];

/** What the consumer does with a wake-up call of one kind. */
export type Job =
  | { each(core: Core, id: WakeId): Promise<void> }
  /** For all the rows that one call names. */
  | { all(core: Core, ids: WakeId[]): Promise<void> };

export interface WorkKind {
  table: WorkTable;
  /** The name of a row's id in the log, so that one search finds all of its lines. */
  idName: string;
  /** The kind of wake-up call that a row needs now. */
  wake: Wake["kind"] | SQL;
  /** Until when a consumer holds the row, if they are leased. */
  leaseUntil?: SQLiteColumn;
  /** Whether its being overdue is the service's fault, and shows in `/healthz`. */
  vital: boolean;
  jobs: Partial<Record<Wake["kind"], Job>>;
  /** For calls in the dead-letter queue. With none, the row is still due, so the sweeper goes on waking it. */
  deadLettered: Partial<Record<Wake["kind"], Job>>;
}

const deadLetter: Job = { each: (core, id) => buryExhausted(core, Number(id)) };

/** Every kind of row that is work. Sweeping, health, a move's hand-over and the consumer's dispatch read this list. */
export const WORK: WorkKind[] = [
  {
    table: notifications,
    idName: "notificationId",
    wake: "plan",
    vital: true,
    jobs: { plan: { each: (core, id) => plan(core, String(id)) } },
    deadLettered: {},
  },
  {
    table: batches,
    idName: "batchId",
    wake: BATCH_WAKE,
    leaseUntil: batches.leaseUntil,
    vital: true,
    jobs: { send: { all: (core, ids) => send(core, ids.map(Number)) }, bury: deadLetter },
    deadLettered: { send: { each: (core, id) => rescue(core, Number(id)) }, bury: deadLetter },
  },
  {
    table: digests,
    idName: "notificationId",
    wake: "digest",
    vital: true,
    jobs: { digest: { each: (core, id) => closeDigest(core, String(id)) } },
    deadLettered: {},
  },
  {
    table: feeds,
    idName: "feedId",
    wake: "feed",
    vital: false,
    jobs: { feed: { each: (core, id) => pollDueFeed(core, Number(id)) } },
    deadLettered: {},
  },
  {
    table: journeys,
    idName: "journeyId",
    wake: "journey",
    vital: true,
    jobs: { journey: { each: (core, id) => advanceJourney(core, Number(id)) } },
    deadLettered: {},
  },
  {
    table: webhooks,
    idName: "webhookId",
    wake: "webhook",
    leaseUntil: webhooks.leaseUntil,
    vital: false,
    jobs: { webhook: { each: (core, id) => deliverWebhook(core, String(id)) } },
    deadLettered: {},
  },
];

export function workOf(kind: Wake["kind"]): WorkKind {
  const work = WORK.find(({ jobs }) => kind in jobs);
  if (!work) throw new Error(`No work is of the kind ${kind}. A later release of Shirase wrote this message.`);
  return work;
}

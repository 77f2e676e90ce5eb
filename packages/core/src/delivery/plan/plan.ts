import { eq, sql } from "drizzle-orm";
import { type App, appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { charge, usedBy } from "../../apps/usage.ts";
import { ensureNotErased } from "../../audience/erased.ts";
import { type Statement, transact, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { utcMonth } from "../../platform/time.ts";
import { CLOCK_SKEW, due, type WakeRow, waking } from "../../platform/wakes.ts";
import { insertBatches } from "../store/batches.ts";
import { indexNamedRecipients } from "../store/recipient-index.ts";
import { ensureRevision } from "../store/revision.ts";
import { type NotificationRow, notifications } from "../store/schema.ts";
import type { Source, SourcePage } from "../store/source.ts";
import { difference, tally } from "../store/tally.ts";
import { tallyVariants } from "../store/variant-counts.ts";
import type { Decisions, Planning } from "./decide.ts";
import { decide } from "./decide.ts";
import { claimEvents, withoutRepeats } from "./event-keys.ts";
import { withoutUnpushedDevices } from "./inbox-only.ts";

/** Gives the next page of a notification's recipients. */
export type SourceReader<Of extends Source> = (
  core: Core,
  app: App,
  notification: NotificationRow,
  source: Of,
) => Promise<SourcePage>;

declare module "../../platform/core.ts" {
  interface Plugins {
    sources: { [Kind in Source["kind"]]: SourceReader<Extract<Source, { kind: Kind }>> };
  }
}

type StoredPlanning = Planning & { notification: NotificationRow };

async function readPlanning(core: Core, id: string): Promise<StoredPlanning | undefined> {
  const month = sql<string>`coalesce(${notifications.month}, ${utcMonth(core.now())})`;
  const used = { sends: usedBy(apps.teamId, month, "sends"), inboxEntries: usedBy(apps.teamId, month, "inboxEntries") };
  const [row] = await core.db
    .select({ notification: notifications, app: appColumns, month, used })
    .from(notifications)
    .innerJoin(apps, eq(apps.id, notifications.appId))
    .innerJoin(teamStates, ofTeam)
    .where(eq(notifications.id, id));
  // What a team has left behind is out of date, and its move wakes the notification where it is now.
  return row && row.app.movedTo === null ? { ...row, app: toApp(row.app) } : undefined;
}

async function readPage(core: Core, { notification, app }: StoredPlanning): Promise<SourcePage> {
  const { source, kind, canceledAt } = notification;
  // Nobody is left to read a deleted app's log, and a changed schedule's day is taken over by its next revision.
  if (app.deletedAt !== null || (kind === "schedule" && canceledAt !== null))
    return { targets: [], messages: [], writes: [], next: null };
  const read = core.plugins.sources[source.kind] as SourceReader<Source>;
  const page = await read(core, app, notification, source);
  return { ...page, targets: await withoutRepeats(core, notification, page.messages, withoutUnpushedDevices(page)) };
}

/** A page is paid from the credit reserved at acceptance, then from the month. The last page gives back what is left. */
function settle(credit: number, spent: number, isLast: boolean): { credit: number; charged: number } {
  const kept = isLast ? 0 : Math.max(0, credit - spent);
  return { credit: kept, charged: spent + kept - credit };
}

/** Charges for the page, and moves the notification past it. */
function advance(
  core: Core,
  planning: StoredPlanning,
  { targets, next }: SourcePage,
  { deliveries, entries }: Decisions,
): Statement[] {
  const { notification, app, month } = planning;
  const now = core.now();
  const pushes = deliveries.filter(({ outcome }) => outcome === "pending").length;
  const sendBill = settle(notification.sendCredit, pushes, next === null);
  const entryBill = settle(notification.entryCredit, entries.stored, next === null);
  return [
    ...charge(app, month, { sends: sendBill.charged, inboxEntries: entryBill.charged }),
    core.db
      .update(notifications)
      .set({
        ...due(core, next?.dueAt ?? null),
        queue: next && notification.queue === "direct" ? "bulk" : undefined,
        cursor: next?.cursor ?? null,
        revision: notification.revision + 1,
        ...(targets.length > 0 && { firedAt: notification.firedAt ?? now, month }),
        sendCredit: sendBill.credit,
        entryCredit: entryBill.credit,
        planned: notification.planned + deliveries.length,
        entries: notification.entries + entries.stored,
        entriesOverLimit: notification.entriesOverLimit + entries.overLimit,
      })
      .where(eq(notifications.id, notification.id))
      .returning(waking(notifications, "plan")),
    ...tally(core, app.id, [{ id: notification.id, plannedAt: now, counts: difference([], deliveries) }]),
  ];
}

async function pageWrites(core: Core, planning: StoredPlanning): Promise<Statement[]> {
  const { notification } = planning;
  const page = await readPage(core, planning);
  const decisions = await decide(core, planning, page);
  return [
    ensureRevision(notification),
    ...ensureNotErased(core, notification.appId, page.targets),
    ...page.writes,
    ...claimEvents(core, notification, page.messages, decisions.notified),
    ...decisions.entries.writes,
    ...decisions.writes,
    ...(await insertBatches(core, { notification, messages: page.messages, deliveries: decisions.deliveries })),
    ...(page.next ? [] : indexNamedRecipients(notification)),
    ...tallyVariants(notification, page.messages, [], decisions.deliveries),
    ...advance(core, planning, page, decisions),
  ];
}

/** Plans a notification's next page, and commits its batches with the cursor. Gives the work that is now waiting. */
export function planPage(core: Core, id: string): Promise<WakeRow[]> {
  let planning: StoredPlanning | undefined;
  return untilCommitted(async () => {
    const earlier = planning?.notification;
    planning = await readPlanning(core, id);
    if (!planning) return [];
    const { dueAt, queue, revision } = planning.notification;
    // Whoever raised the revision has also enqueued what comes next.
    if (dueAt === null || (earlier && earlier.revision !== revision)) return [];
    if (dueAt > core.now() + CLOCK_SKEW) return [];
    if (dueAt > core.now()) return [{ wake: "plan", id, appId: planning.app.id, queue, dueAt }];
    const { ok, wakes } = await transact(core, await pageWrites(core, planning));
    return ok ? wakes.filter((row) => row.dueAt !== null) : null;
  });
}

import { LIMITS } from "@shirase/contract/limits";
import { LOCAL_TIME_PASSED, type ReasonCode } from "@shirase/contract/reasons";
import { eq, sql } from "drizzle-orm";
import { type App, appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { type Amounts, charge, remaining, usedBy } from "../../apps/usage.ts";
import { ensureNotErased } from "../../audience/erased.ts";
import type { Message } from "../../content/message.ts";
import { type BlockCheck, readBlocks } from "../../features/inbox/access.ts";
import { planEntries } from "../../features/inbox/plan-entries.ts";
import { readReminderPage } from "../../features/reminders/due-reminders.ts";
import { ensure, type Statement, transact, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { utcMonth } from "../../platform/time.ts";
import { CLOCK_SKEW, due, type WakeRow, waking } from "../../platform/wakes.ts";
import { indexNamedRecipients } from "../log/recipient-index.ts";
import { insertBatches } from "../store/batches.ts";
import { type Delivery, mark } from "../store/deliveries.ts";
import { type NotificationRow, notifications } from "../store/schema.ts";
import type { SourcePage, Target } from "../store/source.ts";
import { difference, tally } from "../store/tally.ts";
import { readAudiencePage } from "./audience-source.ts";
import { claimEvents, withoutRepeats } from "./event-keys.ts";
import { readPersonalPage } from "./personal-source.ts";

interface Planning {
  notification: NotificationRow;
  app: App;
  month: string;
  used: Amounts;
}

async function readPlanning(core: Core, id: string): Promise<Planning | undefined> {
  const month = sql<string>`coalesce(notifications.month, ${utcMonth(core.now())})`;
  const used = { sends: usedBy(apps.teamId, month, "sends"), inboxEntries: usedBy(apps.teamId, month, "inboxEntries") };
  const [row] = await core.db
    .select({ notification: notifications, app: appColumns, month, used })
    .from(notifications)
    .innerJoin(apps, eq(apps.id, notifications.appId))
    .innerJoin(teamStates, ofTeam)
    .where(eq(notifications.id, id));
  return row && { ...row, app: toApp(row.app) };
}

async function readPage(core: Core, { notification, app }: Planning): Promise<SourcePage> {
  const { source, kind, canceledAt } = notification;
  // Nobody is left to read a deleted app's log, and a changed schedule's day is taken over by its next revision.
  if (app.deletedAt !== null || (kind === "schedule" && canceledAt !== null))
    return { targets: [], messages: [], writes: [], next: null };
  if (source.kind === "audience") return readAudiencePage(core, app, notification, source);
  if (source.kind === "personal") return readPersonalPage(core, notification, source);
  return readReminderPage(core, app, notification);
}

/** Why a target gets neither push nor inbox entry. Its event stays unclaimed, so that it can be sent to them again. */
function passedBy({ notification, app }: Planning, blocked: BlockCheck, target: Target): ReasonCode | undefined {
  if (notification.canceledAt !== null) return "canceled";
  if (target.skip) return target.skip;
  if (app.suspendedAt !== null) return "team_suspended";
  return blocked(target) === "resource_revoked" ? "resource_revoked" : undefined;
}

/** A local time that had long passed in the target's zone when the request came. For what recurs, the grace decides. */
function isStale({ occurrence, createdAt }: NotificationRow, { startAt }: Target): boolean {
  return occurrence === null && startAt < createdAt - LIMITS.scheduleBehind * 1000;
}

function newDelivery({ subscriptionId, userId, message, startAt }: Target, { ttl }: Message, now: number): Delivery {
  return {
    subscriptionId: subscriptionId as number,
    userId,
    message,
    outcome: "pending",
    code: "queued",
    attempts: 0,
    failures: 0,
    notBefore: now,
    expiresAt: startAt + ttl * 1000,
    httpStatus: null,
    detail: null,
    ticket: null,
  };
}

/** A page is paid from the credit reserved at acceptance, then from the month. The last page gives back what is left. */
function settle(credit: number, spent: number, isLast: boolean): { credit: number; charged: number } {
  const kept = isLast ? 0 : Math.max(0, credit - spent);
  return { credit: kept, charged: spent + kept - credit };
}

async function planWrites(core: Core, planning: Planning): Promise<Statement[]> {
  const { notification, app, month } = planning;
  const page = await readPage(core, planning);
  const { messages, next } = page;
  const targets = await withoutRepeats(core, notification, messages, page.targets);
  const blocked = await readBlocks(core, app.id, notification.createdAt, messages, targets);
  const reached = targets.filter((target) => !passedBy(planning, blocked, target));

  const left = remaining(app.plan, planning.used);
  const entries = await planEntries(core, notification, page, reached, notification.entryCredit + left.inboxEntries);
  const now = core.now();
  const untold = new Set<Target>();
  let sends = 0;
  const deliveries = targets
    .filter(({ subscriptionId }) => subscriptionId !== null)
    .map((target) => {
      const message = messages[target.message] as Message;
      const delivery = newDelivery(target, message, now);
      const fits = sends < notification.sendCredit + left.sends && !(message.private && entries.isOverLimit(target));
      const heldBack = isStale(notification, target) ? "expired" : fits ? undefined : "monthly_limit";
      const reason = passedBy(planning, blocked, target) ?? heldBack;
      if (reason === "expired") mark(delivery, "missed", reason, LOCAL_TIME_PASSED);
      else if (reason) mark(delivery, "skipped", reason);
      else sends++;
      if (heldBack && !message.inbox) untold.add(target);
      return delivery;
    });

  const sendBill = settle(notification.sendCredit, sends, next === null);
  const entryBill = settle(notification.entryCredit, entries.stored, next === null);
  const { id, revision } = notification;
  return [
    ensure("notificationUnchanged", sql`(SELECT revision FROM notifications WHERE id = ${id}) = ${revision}`),
    ...ensureNotErased(core, app.id, targets),
    ...page.writes,
    ...claimEvents(
      core,
      notification,
      messages,
      reached.filter(
        (target) => !untold.has(target) && (target.subscriptionId !== null || messages[target.message]?.inbox),
      ),
    ),
    ...entries.writes,
    ...charge(app, month, { sends: sendBill.charged, inboxEntries: entryBill.charged }),
    ...insertBatches(core, notification, messages, deliveries),
    ...(next ? [] : indexNamedRecipients(notification)),
    // Returned after the batches, so that it is enqueued behind them and concurrent broadcasts take turns.
    core.db
      .update(notifications)
      .set({
        ...due(core, next?.dueAt ?? null),
        queue: next ? "bulk" : undefined,
        cursor: next?.cursor ?? null,
        revision: revision + 1,
        ...(targets.length > 0 && { firedAt: notification.firedAt ?? now, month }),
        sendCredit: sendBill.credit,
        entryCredit: entryBill.credit,
        planned: notification.planned + deliveries.length,
        entries: notification.entries + entries.stored,
        entriesOverLimit: notification.entriesOverLimit + entries.overLimit,
      })
      .where(eq(notifications.id, id))
      .returning(waking(notifications, "plan")),
    ...tally(core, notification, now, difference([], deliveries)),
  ];
}

/** Plans a notification's next page, and commits its batches with the cursor. Gives the work that is now waiting. */
export function planPage(core: Core, id: string): Promise<WakeRow[]> {
  let planning: Planning | undefined;
  return untilCommitted(async () => {
    const earlier = planning?.notification;
    planning = await readPlanning(core, id);
    if (!planning) return [];
    const { dueAt, queue, revision } = planning.notification;
    // Whoever raised the revision has also enqueued what comes next.
    if (dueAt === null || (earlier && earlier.revision !== revision)) return [];
    if (dueAt > core.now() + CLOCK_SKEW) return [];
    if (dueAt > core.now()) return [{ wake: "plan", id, appId: planning.app.id, queue, dueAt }];
    const { ok, wakes } = await transact(core, await planWrites(core, planning));
    return ok ? wakes.filter((row) => row.dueAt !== null) : null;
  });
}

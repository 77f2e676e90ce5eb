import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Canceled, NotificationChange } from "@shirase/contract/notifications";
import type { NotificationDetail, Timing } from "@shirase/contract/notify";
import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { changeText } from "../../content/change-text.ts";
import { checkMessage } from "../../content/message.ts";
import { changeVariants } from "../../content/variants.ts";
import { hasRow } from "../../platform/audit.ts";
import { commit, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { due, waking } from "../../platform/wakes.ts";
import { startOf } from "../accept/drafts.ts";
import { cancelWithTickets, HAS_TICKETS } from "../store/cancel.ts";
import { ensureRevision } from "../store/revision.ts";
import { type NotificationRow, notifications } from "../store/schema.ts";
import type { AudienceSource } from "../store/source.ts";
import {
  getNotification,
  isChangeable,
  named,
  type ShownRow,
  STATUS,
  shownColumns,
  toNotification,
} from "./notifications.ts";

export async function cancelNotification(core: Core, app: App, id: string): Promise<Canceled> {
  const before = core.db.select({ status: STATUS }).from(notifications).where(named(app, id));
  const after = core.db.select(shownColumns).from(notifications).where(named(app, id));
  const stoppable = sql`${notifications.canceledAt} IS NULL AND (${notifications.finishedAt} IS NULL OR ${HAS_TICKETS})`;
  const entry = audit(core, app.id, "notification.canceled", {
    target: id,
    when: hasRow(notifications, named(app, id), stoppable),
  });
  const { rows } = await commit(core, [before, ...entry, ...cancelWithTickets(core, named(app, id)), after]);
  const [[previous], [row]] = [rows(before), rows(after)];
  if (!previous || !row) throw notFound("notification");
  return { ...toNotification(row), previousStatus: previous.status };
}

/** A new time starts the walk again. The planner leaves out those whom an earlier walk has reached. */
function retimed(core: Core, row: ShownRow, source: AudienceSource, timing: Timing): Partial<NotificationRow> {
  if (timing.sendAt !== undefined && row.firedAt !== null) {
    throw new ShiraseError("CONFLICT", "It has gone out in some zones, so it can only move to another localTime.");
  }
  const startAt = startOf(timing, core.now(), "");
  return {
    source: { ...source, localTime: timing.localTime },
    startAt: row.firedAt === null ? startAt : row.startAt,
    ...due(core, startAt),
    cursor: null,
  };
}

export async function changeNotification(
  core: Core,
  app: App,
  id: string,
  { sendAt, localTime, variants, ...text }: NotificationChange,
): Promise<NotificationDetail> {
  await untilCommitted(async () => {
    const [row] = await core.db
      .select({ ...shownColumns, message: notifications.message, source: notifications.source })
      .from(notifications)
      .where(named(app, id));
    if (!row) throw notFound("notification");
    const { source, revision } = row;
    if (!isChangeable(row) || !row.message || source.kind !== "audience") {
      const cause =
        row.kind !== "send" ? "is no single send" : row.status === "canceled" ? "was canceled" : "has gone out";
      throw new ShiraseError("CONFLICT", `Only a send that is still to come can be changed, and this one ${cause}.`);
    }
    const message = changeVariants(
      await changeText(core, app, row.message, text),
      variants,
      text,
      row.firedAt !== null,
    );
    checkMessage(message, app, "");
    const timing = sendAt || localTime ? retimed(core, row, source, { sendAt, localTime }) : due(core, row.dueAt);
    const sameTime = sendAt
      ? Date.parse(sendAt) === row.startAt && !row.localTime
      : (localTime ?? row.localTime) === row.localTime;
    const same = sameTime && JSON.stringify(message) === JSON.stringify(row.message);
    const { ok } = await commitWithinStorage(core, app, [
      ensureRevision({ id, revision }),
      ...(same ? [] : audit(core, app.id, "notification.changed", { target: id })),
      core.db
        .update(notifications)
        .set({ message, ...timing, revision: revision + 1 })
        .where(eq(notifications.id, id))
        .returning(waking(notifications, "plan")),
    ]);
    return ok || null;
  });
  return getNotification(core, app, id);
}

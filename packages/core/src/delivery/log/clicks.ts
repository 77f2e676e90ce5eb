import { eq, sql } from "drizzle-orm";
import { subscriptions } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { messagesOf } from "../../content/variants.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { addDailyResults, headingOf } from "../store/daily-results.ts";
import type { Delivery } from "../store/deliveries.ts";
import { reactions } from "../store/result-schema.ts";
import { type BatchRow, notifications } from "../store/schema.ts";
import { creditOvertakingEvents, type NewClick } from "./overtaken.ts";

/** A delivery's first click. */
export interface Click {
  batch: BatchRow;
  delivery: Delivery;
  at: number;
  message?: Message;
  /** The button that was pressed. */
  action?: string;
}

/** A device can claim any button, and only one that the push had is kept. */
function hasButton({ content }: Message, action: string | undefined): boolean {
  const texts = [content, ...Object.values(content.locales ?? {})];
  return texts.some(({ actions }) => actions?.some((button) => button.action === action));
}

/** The clicks with their messages, oldest first. */
export async function describeClicks(core: Core, clicks: Click[]): Promise<Click[]> {
  const ids = clicks.flatMap(({ batch }) => (batch.messages ? [] : batch.notificationId));
  const { id, message } = notifications;
  const rows = ids.length > 0 ? await core.db.select({ id, message }).from(notifications).where(among(id, ids)) : [];
  const shared = new Map(rows.map((row) => [row.id, row.message ? messagesOf(row.message) : []]));
  return clicks
    .map((click) => {
      const own = (click.batch.messages ?? shared.get(click.batch.notificationId))?.[click.delivery.message];
      return { ...click, message: own, action: own && hasButton(own, click.action) ? click.action : undefined };
    })
    .sort((a, b) => a.at - b.at);
}

function toNewClick({ batch, delivery, at, message }: Click): NewClick {
  const { notificationId, createdAt, messages } = batch;
  const variant = messages ? 0 : delivery.message;
  const click = { notificationId, variant, at, goal: message?.goal, under: headingOf(message ?? {}, createdAt) };
  return { subscriptionId: delivery.subscriptionId, userId: delivery.userId, click };
}

/** A push that was for an earlier user of the device is credited with nothing that the next one does. */
function updateDevices(core: Core, clicks: NewClick[]): Statement {
  const { id, userId, lastClick, lastClickedAt, revision } = subscriptions;
  const latest = [...new Map(clicks.map((click) => [click.subscriptionId, click])).values()];
  const [at, owner] = [sql`(given.value ->> '$.click.at')`, sql`(given.value ->> 'userId')`];
  const counts = sql`(${owner} IS NULL OR ${owner} = ${userId}) AND ${at} >= coalesce(${lastClick} ->> 'at', 0)`;
  return core.db
    .update(subscriptions)
    .set({
      lastClickedAt: sql`max(coalesce(${lastClickedAt}, 0), ${at})`,
      lastClick: sql`iif(${counts}, given.value ->> 'click', ${lastClick})`,
      revision: sql`${revision} + 1`,
    })
    .from(sql`${rowsOf(latest)} AS given`)
    .where(eq(id, sql`given.value ->> 'subscriptionId'`));
}

function countButtons(appId: string, clicks: Click[]): Statement[] {
  const pressed = clicks.flatMap(({ batch, action }) => (action ? [[batch.notificationId, action]] : []));
  if (pressed.length === 0) return [];
  const { notificationId, action, count } = reactions;
  return [
    sql`INSERT INTO ${reactions} (${bare(reactions.appId, notificationId, action, count)})
      SELECT ${appId}, value ->> 0, value ->> 1, count(*) FROM ${rowsOf(pressed)} WHERE true GROUP BY value
      ON CONFLICT DO UPDATE SET ${bare(count)} = ${count} + excluded.${bare(count)}`,
  ];
}

/** Notes each device's last click, and counts the clicks for their buttons and in the reports. */
export async function clickWrites(core: Core, clicks: Click[]): Promise<Statement[]> {
  const writes: Statement[] = [];
  for (const [appId, own] of Map.groupBy(clicks, ({ batch }) => batch.appId)) {
    const fresh = own.map(toNewClick);
    writes.push(
      ...(await creditOvertakingEvents(core, appId, fresh)),
      updateDevices(core, fresh),
      ...countButtons(appId, own),
      ...addDailyResults(
        appId,
        fresh.map(({ click }) => ({ under: click.under, clicked: 1 })),
      ),
    );
  }
  return writes;
}

import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { NewEvent } from "../../audience/events/track.ts";
import { devicesOf } from "../../audience/indexes.ts";
import { type LastClick, subscriptions } from "../../audience/schema.ts";
import { ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { bare, chunked, rowsOf } from "../../platform/sql.ts";
import { addExcluded, sumAmounts } from "../store/amounts.ts";
import { addDailyResults } from "../store/daily-results.ts";
import { conversions } from "../store/result-schema.ts";
import { notifications } from "../store/schema.ts";

export interface DeviceClick {
  subscriptionId: number;
  click: LastClick;
}

export type Happened = Pick<NewEvent, "name" | "value" | "currency"> & { createdAt: number };

/** One event for one click. With a `count` of -1 it is taken back. */
export interface Credit {
  click: LastClick;
  event: Happened;
  count: 1 | -1;
  reachedGoal: number;
}

export function isConversion(click: LastClick, { name, value, createdAt }: Happened, window: number): boolean {
  return (value !== null || name === click.goal) && createdAt <= click.at + window * 1000;
}

/** Notes in the click when it first led to its goal. The caller stores that. */
export function credit(click: LastClick, event: Happened): Credit {
  const first = event.name === click.goal && click.goalAt === undefined;
  if (first) click.goalAt = event.createdAt;
  return { click, event, count: 1, reachedGoal: Number(first) };
}

/** Each person's last click on any of their devices, and a guard that fails if one has clicked since. */
export async function readLastClicks(
  core: Core,
  appId: string,
  people: string[],
): Promise<{ clicks: Map<string, DeviceClick>; unchanged: Statement }> {
  const idsOf = (kind: string): string[] =>
    [...new Set(people)].flatMap((person) => (person.startsWith(kind) ? person.slice(kind.length) : []));
  const { id, userId, lastClick, revision } = subscriptions;
  const theirs = sql`${lastClick} IS NOT NULL AND ${id} IN (${devicesOf(appId, idsOf("user:"))}
    UNION ALL SELECT value FROM ${rowsOf(idsOf("device:").map(Number))})`;
  const rows = await core.db
    .select({ subscriptionId: id, userId, click: lastClick, revision })
    .from(subscriptions)
    .where(theirs);
  const oldestFirst = (rows as ((typeof rows)[number] & DeviceClick)[]).sort(
    ({ click: a }, { click: b }) => a.at - b.at || a.notificationId.localeCompare(b.notificationId),
  );
  const revisions = rows.reduce((sum, row) => sum + row.revision, 0);
  return {
    clicks: new Map(
      oldestFirst.map((row) => [row.userId === null ? `device:${row.subscriptionId}` : `user:${row.userId}`, row]),
    ),
    unchanged: ensure(
      "clicksUnchanged",
      sql`(SELECT total(${revision}) FROM ${subscriptions} WHERE ${theirs}) = ${revisions}`,
    ),
  };
}

/** A notification that has been pruned still counts in the daily totals. */
export function creditWrites(appId: string, credits: Credit[]): Statement[] {
  if (credits.length === 0) return [];
  const valued = credits.map(({ event: { value, currency }, ...rest }) => ({
    ...rest,
    value: value === null ? {} : { [currency as string]: value * rest.count },
  }));
  const rows = [...Map.groupBy(valued, ({ click }) => `${click.notificationId} ${click.variant}`).values()].map(
    (own) => {
      const { notificationId, variant } = (own[0] as (typeof own)[number]).click;
      const sum = (field: "count" | "reachedGoal"): number => own.reduce((all, each) => all + each[field], 0);
      return [notificationId, variant, sum("count"), sum("reachedGoal"), sumAmounts(own.map(({ value }) => value))];
    },
  );
  const { notificationId, variant, count, reachedGoal, value } = conversions;
  return [
    sql`INSERT INTO ${conversions} (${bare(conversions.appId, notificationId, variant, count, reachedGoal, value)})
      SELECT ${appId}, given.value ->> 0, given.value ->> 1, given.value ->> 2, given.value ->> 3, given.value ->> 4
      FROM ${rowsOf(rows)} AS given
      WHERE EXISTS (SELECT 1 FROM ${notifications} WHERE ${notifications.id} = given.value ->> 0)
      ON CONFLICT DO UPDATE SET ${addExcluded([count, reachedGoal], value)}`,
    ...addDailyResults(
      appId,
      valued.map(({ click, count, value }) => ({ under: click.under, conversions: count, value })),
    ),
  ];
}

/** Raising the revision keeps a registration that read the row earlier from writing the old click back. */
function storeGoals(core: Core, clicks: DeviceClick[]): Statement[] {
  return chunked(clicks).map((chunk) =>
    core.db
      .update(subscriptions)
      .set({ lastClick: sql`given.value ->> 'click'`, revision: sql`${subscriptions.revision} + 1` })
      .from(sql`${rowsOf(chunk)} AS given`)
      .where(eq(subscriptions.id, sql`given.value ->> 'subscriptionId'`)),
  );
}

/** Credits each event with a value, or a send's goal, to the notification that its person clicked last. */
export async function creditEvents(core: Core, app: App, events: NewEvent[]): Promise<Statement[]> {
  const { clicks, unchanged } = await readLastClicks(
    core,
    app.id,
    events.map(({ person }) => person),
  );
  const createdAt = core.now();
  const credits = events.flatMap(({ person, ...fields }) => {
    const [click, event] = [clicks.get(person)?.click, { ...fields, createdAt }];
    return click && isConversion(click, event, app.settings.attributionWindow) ? credit(click, event) : [];
  });
  const reached = new Set(credits.flatMap(({ click, reachedGoal }) => (reachedGoal ? click : [])));
  const changed = [...clicks.values()].filter(({ click }) => reached.has(click));
  return [unchanged, ...creditWrites(app.id, credits), ...storeGoals(core, changed)];
}

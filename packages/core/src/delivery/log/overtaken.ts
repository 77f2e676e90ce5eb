import { sql } from "drizzle-orm";
import { findApp } from "../../apps/app.ts";
import { subscriptions } from "../../audience/schema.ts";
import { trackedEvents } from "../../audience/tracking-schema.ts";
import { ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import {
  type Credit,
  credit,
  creditWrites,
  type DeviceClick,
  type Happened,
  isConversion,
  readLastClicks,
} from "./credit.ts";

/** Of a person's latest events. A click waits in its queue for seconds, in which nobody does more. */
const EVENTS_LOOKED_AT = 20;

export type NewClick = DeviceClick & { userId: string | null };

type Overtaking = Happened & { person: string; place: number };

/** Takes the events back from the earlier click that they were credited to. */
function takeBack({ click }: DeviceClick, events: Happened[], since: number, window: number): Credit[] {
  return events
    .filter((event) => isConversion(click, event, window))
    .map((event) => {
      const wasFirst = event.name === click.goal && (click.goalAt ?? 0) > since;
      if (wasFirst) click.goalAt = undefined;
      return { click, event, count: -1, reachedGoal: -Number(wasFirst) };
    });
}

/**
 * A click comes through a queue, so what the person does on the page that it opened is often stored first. This credits
 * those events, and notes reached goals in `fresh`, which is oldest first. Its statements come before the clicks' own.
 */
export async function creditOvertakingEvents(core: Core, appId: string, fresh: NewClick[]): Promise<Statement[]> {
  const { id, person, name, value, currency, createdAt } = trackedEvents;
  const given = fresh.map(({ subscriptionId, userId, click }) => [subscriptionId, userId, click.at]);
  const overtaking = sql`FROM ${rowsOf(given)} AS click
    CROSS JOIN ${subscriptions} ON ${subscriptions.id} = click.value ->> 0
      AND (click.value ->> 1 IS NULL OR click.value ->> 1 = ${subscriptions.userId})
    CROSS JOIN ${trackedEvents} ON ${id} IN (SELECT ${id} FROM ${trackedEvents} WHERE ${trackedEvents.appId} = ${appId}
      AND ${person} = coalesce('user:' || ${subscriptions.userId}, 'device:' || ${subscriptions.id})
      ORDER BY ${id} DESC LIMIT ${EVENTS_LOOKED_AT})
    WHERE ${createdAt} > click.value ->> 2`;
  const found = await core.db.all<Overtaking>(
    sql`SELECT click.key AS place, ${person}, ${name}, ${value}, ${currency}, ${createdAt} ${overtaking} ORDER BY ${id}`,
  );
  const noMore = ensure("eventsUnchanged", sql`(SELECT count(*) ${overtaking}) = ${found.length}`);
  const app = found.length > 0 ? await findApp(core, appId) : undefined;
  if (!app) return [noMore];

  const window = app.settings.attributionWindow;
  const byPerson = Map.groupBy(found, (event) => event.person);
  const { clicks: known, unchanged } = await readLastClicks(core, appId, [...byPerson.keys()]);
  const credits = [...byPerson].flatMap(([who, all]) =>
    [...Map.groupBy(all, ({ place }) => place)]
      .sort(([a], [b]) => a - b)
      .flatMap(([place, events]) => {
        const [earlier, next] = [known.get(who), fresh[place] as NewClick];
        const { click } = next;
        if (earlier && earlier.click.at > click.at) return [];
        known.set(who, next);
        return [
          ...(earlier ? takeBack(earlier, events, click.at, window) : []),
          ...events.filter((event) => isConversion(click, event, window)).map((event) => credit(click, event)),
        ];
      }),
  );
  return [noMore, unchanged, ...creditWrites(appId, credits)];
}

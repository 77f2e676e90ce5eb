import type { Lift } from "@shirase/contract/experiment-results";
import { differs, intervalOfDifference, type Proportion, rateOf } from "@shirase/contract/statistics";
import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { ownerOf } from "../../audience/events/person-sql.ts";
import { trackedEvents } from "../../audience/tracking-schema.ts";
import type { Message } from "../../content/message.ts";
import { sampleDeliveries } from "../../delivery/log/sample.ts";
import { startOf } from "../../delivery/store/tag-index.ts";
import type { Core } from "../../platform/core.ts";
import { chunked, rowsOf } from "../../platform/sql.ts";
import { personOf } from "./groups.ts";

/** Other teams' queries run between these steps. */
const PEOPLE_PER_STEP = 5000;

/** Each person, with the time at which their push was due, or would have been. */
type People = Map<string, number>;

interface Groups {
  sent: People;
  holdout: People;
  sampled: boolean;
}

async function readGroups(core: Core, id: string, message: Message): Promise<Groups> {
  const groups = { sent: new Map<string, number>(), holdout: new Map<string, number>() };
  const { sampled } = await sampleDeliveries(core, id, (delivery) => {
    const [person, startAt] = [personOf(delivery), startOf(delivery, message)];
    if (delivery.code === "canceled" || startAt > core.now()) return;
    // Someone whose push failed stays in, as the holdout also has those whose push would have.
    const people = groups[delivery.code === "holdout" ? "holdout" : "sent"];
    people.set(person, Math.min(startAt, people.get(person) ?? startAt));
  });
  return { ...groups, sampled };
}

async function countConverted(core: Core, app: App, people: People, { goal }: Message): Promise<Proportion> {
  const { appId, person, name, value, createdAt } = trackedEvents;
  const [member, startAt] = [sql`(member.value ->> 0)`, sql`(member.value ->> 1)`];
  // Visitors often log in on their way to the goal.
  const theirs = sql`${person} IN (${member}, ${ownerOf(member)})`;
  let successes = 0;
  for (const step of chunked([...people], PEOPLE_PER_STEP)) {
    const { converted } = await core.db.get<{ converted: number }>(sql`
      SELECT count(*) AS converted FROM ${rowsOf(step)} AS member WHERE EXISTS (SELECT 1 FROM ${trackedEvents}
        WHERE ${appId} = ${app.id} AND ${theirs}
          AND ${goal === undefined ? sql`${value} IS NOT NULL` : eq(name, goal)}
          AND ${createdAt} BETWEEN ${startAt} AND ${startAt} + ${app.settings.attributionWindow * 1000})`);
    successes += converted;
  }
  return { successes, trials: people.size };
}

const toGroup = (group: Proportion): Lift["sent"] => ({
  people: group.trials,
  converted: group.successes,
  rate: rateOf(group),
});

/** Compares those who were sent it with those held out, by the goal or else any event with a value, clicked or not. */
export async function measureLift(core: Core, app: App, id: string, message: Message): Promise<Lift | null> {
  const groups = await readGroups(core, id, message);
  if (groups.sent.size === 0 || groups.holdout.size === 0) return null;

  const sent = await countConverted(core, app, groups.sent, message);
  const holdout = await countConverted(core, app, groups.holdout, message);
  return {
    sent: toGroup(sent),
    holdout: toGroup(holdout),
    difference: rateOf(sent) - rateOf(holdout),
    interval: intervalOfDifference(sent, holdout),
    significant: differs(sent, holdout),
    sampled: groups.sampled,
  };
}

import { Outcome } from "@shirase/contract/notifications";
import { expect } from "vitest";
import { aMoment, notify, pledge, type Story } from "./pledges.ts";
import type { Run } from "./run.ts";
import { type Device, USERS } from "./town.ts";

/** They share the title, by which a pledge knows its pushes. */
const VARIANTS = ["first", "second"].map((name) => ({ name, body: name }));

const personOf = ({ userId, id }: Device) => userId ?? id;

/** That each device has one outcome, and that quota adds up, is checked for every story. */
async function checkGroups(run: Run, id: string, title: string) {
  const [{ variants, winner, counts }, log] = [await run.app.notification(id), await run.app.deliveries(id)];
  const [rows] = await run.read(`SELECT value ->> 0 AS device, value ->> 2 AS place
    FROM batches, json_each(deliveries, '$.rows') WHERE notificationId = '${id}'`);
  const logged = rows.map(({ device, place }) => ({
    ...log.find(({ subscriptionId }) => subscriptionId === `sub_${device}`),
    device: run.devices.find(({ id }) => id === device),
    place,
  }));

  for (const [person, own] of Map.groupBy(logged, ({ device }) => personOf(device))) {
    expect(new Set(own.map(({ place }) => place)).size, `the groups of ${person}`).toBe(1);
    const pushes = run.pushes.filter((push) => push.title === title && personOf(push.device) === person);
    const expected = own.some(({ code }) => code === "holdout") ? "nothing" : (VARIANTS[own[0].place] ?? winner)?.name;
    expect(
      pushes.filter(({ body }) => body !== expected),
      `pushes to ${person}, due ${expected}`,
    ).toEqual([]);
    if (own[0].place === VARIANTS.length && pushes.length > 0) run.note("a winner was sent");
  }
  for (const [index, variant] of variants.entries()) {
    const own = logged.filter(({ place, code }) => place === index && code !== "holdout");
    const outcomes = Outcome.options.map((each) => [each, own.filter(({ outcome }) => outcome === each).length]);
    const clicked = own.filter((delivery) => delivery.clicked).length;
    expect(variant.counts, "a variant's counters").toMatchObject({ ...Object.fromEntries(outcomes), clicked });
  }
  expect(logged).toHaveLength(counts.targeted);
}

/** A broadcast of three pages is walked twice, and is perhaps canceled in either walk or between them. */
const experiment: Story = async (run, title) => {
  const { dice, devices } = run;
  const [holdout, spreadOver] = [dice.pick([0, 0.3]), dice.pick([0, 0, 10])];
  const canceled = dice.chance(0.3);
  const inbox = !holdout && !canceled;
  const pledged = pledge(run, title, devices, { excuse: "holdout", inbox: inbox ? USERS : undefined });
  const test = { share: 0.5, decideAfter: dice.pick([1, 60]) };
  const { body } = await notify(run, title, { variants: VARIANTS, test, holdout, spreadOver, inbox });
  if (canceled) {
    await aMoment(run);
    pledged.stop = { devices, code: "canceled" };
    await run.ask(run.app, "POST", `/notifications/${body.id}/cancel`);
    pledged.stop.at = run.world.now;
  }
  return () => checkGroups(run, body.id, title);
};

export const EXPERIMENT_STORIES: Record<string, Story> = { experiment };

import { expect } from "vitest";
import { aMoment, notify, ofUsers, pledge, type Story } from "./pledges.ts";
import type { Run } from "./run.ts";
import type { Device } from "./town.ts";

const CAP = { max: 2, per: 2 * 86_400, categories: ["capped"] };
const PAIR = ["ana", "ben"];

const personOf = ({ userId, id }: Device) => userId ?? id;

/** A broadcast and three smaller sends race for two slots. A second such story shares the cap. */
const capped: Story = async (run, title) => {
  await run.ask(run.app, "PATCH", `/apps/${run.app.id}`, { caps: [CAP] });
  const audiences = [undefined, PAIR, ["ana"], ["ana", "dee"]];
  const responses = await Promise.all(
    audiences.map((userIds, index) => {
      pledge(run, `${title} ${index}`, userIds ? ofUsers(run, userIds) : run.devices, { excuse: "frequency_cap" });
      return notify(run, `${title} ${index}`, { category: "capped", ...(userIds && { to: { userIds } }) });
    }),
  );
  return async () => {
    const pushes = run.pushes.filter((push) => push.title.startsWith("capped"));
    const reached = Map.groupBy(pushes, ({ device }) => personOf(device));
    for (const [person, own] of reached)
      expect(new Set(own.map((push) => push.title)).size, `the pushes to ${person}`).toBeLessThanOrEqual(CAP.max);

    const [counted] = await run.read("SELECT id, json_array_length(cappedPushes, '$.pushes') AS pushes FROM users");
    for (const { body } of responses) {
      for (const { code, userId } of await run.app.deliveries(body.id)) {
        if (code === "frequency_cap" && userId !== null)
          expect(counted.find(({ id }) => id === userId).pushes, `the slots of ${userId}, who was capped`).toBe(
            CAP.max,
          );
      }
    }
  };
};

/** Ana's is replaced and then perhaps canceled. Ben's goes on. */
const replaced: Story = async (run, title) => {
  const send = (name: string, userIds: string[]) =>
    notify(run, name, { to: { userIds }, replaceKey: title, delay: run.dice.pick([0, 0, 120]) });
  const devices = ofUsers(run, ["ana"]);
  const older = pledge(run, `${title} older`, ofUsers(run, PAIR));
  await send(older.title, PAIR);
  await aMoment(run);

  const newer = pledge(run, `${title} newer`, devices);
  older.stop = { devices, code: "replaced" };
  await send(newer.title, ["ana"]);
  older.stop.at = run.world.now;
  if (run.dice.chance(0.5)) return;
  await aMoment(run);
  older.excuse = "canceled";
  newer.stop = { devices, code: "canceled" };
  await run.ask(run.app, "POST", "/notifications/cancel", { replaceKey: title, userIds: ["ana"] });
  newer.stop.at = run.world.now;
};

/** Every event is in exactly one of a user's digests, and each digest counts exactly those that are in it. */
async function checkDigests(run: Run, ids: string[], leading: boolean) {
  const logs = [];
  for (const id of ids) logs.push(await run.app.deliveries(id));
  for (const user of PAIR) {
    const lasting = ofUsers(run, [user]).filter((device) => run.characters.get(device) !== "gone");
    if (lasting.length === 0) continue;
    const places = logs.map((log) => {
      const own = log.filter(({ userId }) => userId === user);
      const named = new Set(own.map(({ code, reason }) => (code === "digested" ? /ntf_\w+/.exec(reason)[0] : "led")));
      expect([own.length >= lasting.length, named.size], `an event's place for ${user}`).toEqual([true, 1]);
      return [...named][0];
    });
    const { led = [], ...digests } = Object.groupBy(places, (place) => place);
    if (leading) expect(led.length, "the events that led").toBeGreaterThanOrEqual(Object.keys(digests).length);
    else expect(led, "the events that led").toEqual([]);
    for (const [id, events] of Object.entries(digests)) {
      const { collected, counts } = await run.app.notification(id);
      expect(collected.count, `the count of ${user}'s digest`).toBe(events.length + Number(leading));
      expect(counts.targeted - counts.skipped, "the digest's pushes").toBeGreaterThanOrEqual(lasting.length);
    }
  }
  const left = await run.read(...["digests", "digestEvents", "digestItems"].map((table) => `SELECT * FROM ${table}`));
  expect(left.flat(), "what closed digests left behind").toEqual([]);
}

/** Events race to open a digest, and later ones race with its closing. */
const digested: Story = async (run, title) => {
  const leading = run.dice.chance(0.5);
  const window = run.dice.pick([1, 60]);
  const devices = ofUsers(run, PAIR);
  // A closing push with an inbox entry would replace the first one's, which the count of entries does not expect.
  const inbox = !leading;
  const responses = await Promise.all(
    [0, 1, 2, 3].map(async (index) => {
      if (index > 1) await run.timeline.wait(window * 1000 + run.dice.between(-400, 400));
      // Its title is pushed only if it leads a digest or is the last of one.
      pledge(run, `${title} ${index}`, devices, { inbox: PAIR, stop: { devices, code: "", leavesNoTrace: true } });
      return notify(run, `${title} ${index}`, {
        to: { userIds: PAIR },
        inbox,
        digest: { key: title, window, leading },
      });
    }),
  );
  const ids = responses.map(({ body }) => body.id);
  return () => checkDigests(run, ids, leading);
};

export const RESTRAINT_STORIES: Record<string, Story> = { capped, replaced, digested };

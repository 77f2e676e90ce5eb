import { expect } from "vitest";
import { MINUTE, SECOND } from "../../../../tests/harness/world.ts";
import type { Run } from "./run.ts";
import type { Pledge, Story } from "./stories.ts";

const [WAIT, TIMEOUT] = [20, 40];
const ENTRANTS = ["ana", "ben", "dee", "deviceless"];

const devicesOf = ({ devices }: Run, userIds: (string | null)[]) =>
  devices.filter(({ userId }) => userIds.includes(userId));

/**
 * Four users and a visitor enter, and each is told of it twice. Ben exits at some moment, Dee's event races her timeout,
 * and the others time out.
 */
export const journey: Story = async (run, title) => {
  const { dice, timeline, world, app } = run;
  const [path, enter, opened, exit] = [`/journeys/${title}`, `${title} enter`, `${title} opened`, `${title} exit`];
  const send = (name: string) => ({ send: { title: `${title} ${name}`, body: "Text" } });
  const raise = (name: string, who: object[]) =>
    run.ask(app, "POST", "/events/batch", {
      events: who.map((one, index) => ({ name, id: `${name} ${index}`, ...one })),
    });
  await run.ask(app, "PUT", path, {
    trigger: { event: enter },
    exitOn: [exit],
    reentry: "never",
    steps: [
      send("first"),
      { wait: WAIT },
      { waitFor: opened, timeout: TIMEOUT, then: [send("then")], else: [send("else")] },
    ],
  });

  const stop: Pledge["stop"] = { devices: devicesOf(run, ["ben"]), code: "journey_left", leavesNoTrace: true };
  const pledge = (name: string, userIds: (string | null)[], seconds: number) => {
    const due = world.now + seconds * SECOND;
    run.pledges.push({ title: `${title} ${name}`, devices: devicesOf(run, userIds), dueAt: () => due, stop });
    return run.pledges.at(-1);
  };
  pledge("first", [...ENTRANTS, null], 0);
  const branches = { then: pledge("then", [], WAIT), else: pledge("else", ["ana", "ben", null], WAIT + TIMEOUT) };
  const people = [...ENTRANTS.map((userId) => ({ userId })), { subscriptionId: `sub_${devicesOf(run, [null])[0].id}` }];
  await raise(enter, [...people, ...people]);
  await Promise.all([
    timeline.wait(dice.between(0, dice.pick([300, 2 * MINUTE]))).then(async () => {
      await raise(exit, [{ userId: "ben" }]);
      stop.at = world.now;
    }),
    timeline.wait((WAIT + TIMEOUT) * SECOND + dice.between(-2000, 2000)).then(() => raise(opened, [{ userId: "dee" }])),
  ]);

  const deesRun = async () =>
    (await run.ask(app, "GET", "/users/dee/journeys")).body.data.find((each) => each.journey === title);
  let ended = await deesRun();
  for (; ended?.status !== "completed"; ended = await deesRun()) await timeline.wait(MINUTE);
  const branch = ended.step.split(".")[2];
  branches[branch].devices.push(...devicesOf(run, ["dee"]));
  run.note(`a wait ended by ${branch}`);

  return async () => {
    const { runs, counts } = await app.ok("GET", path);
    expect(runs, "the journey's runs").toMatchObject({ entered: people.length, active: 0 });
    const [first, wait, waitFor, then, otherwise] = counts;
    expect(
      [first.entered, wait.entered, waitFor.entered + wait.exited, then.entered + otherwise.entered + runs.exited],
      "the runs that came to each step",
    ).toEqual(Array(4).fill(people.length));
    const [[{ sent }]] = await run.read(
      `SELECT sum(sent) AS sent FROM notifications WHERE source ->> 'label' = '${title}'`,
    );
    expect(first.sent + then.sent + otherwise.sent, "the steps' pushes").toBe(sent);
  };
};

import { expect } from "vitest";
import { notify, pledge, type Story } from "./pledges.ts";
import { USERS } from "./town.ts";

/** Orders come in while a campaign goes out and is clicked, and each is reported twice. */
export const campaign: Story = async (run, title) => {
  pledge(run, title, run.devices);
  const { body } = await notify(run, title, { campaign: title });
  const rounds = [0, 1, 2].map((round) =>
    USERS.map((userId) => ({ name: title, userId, id: `${title} ${round} ${userId}`, value: 2 })),
  );
  for (const events of rounds) {
    await run.timeline.wait(run.dice.between(0, 20_000));
    await Promise.all([0, 1].map(() => run.ask(run.app, "POST", "/events/batch", { events })));
  }
  return async () => {
    const [stored] = await run.read(`SELECT callerId FROM trackedEvents WHERE name = '${title}'`);
    expect(stored.map(({ callerId }) => callerId).sort(), "the stored orders").toEqual(
      rounds
        .flat()
        .map(({ id }) => id)
        .sort(),
    );
    const { counts, conversions } = await run.app.notification(body.id);
    const { total } = await run.app.ok("GET", `/reports?key=${encodeURIComponent(title)}`);
    expect(total, "the campaign's report").toEqual({ sent: counts.sent, clicked: counts.clicked, conversions });
    expect(conversions.value.USD ?? 0, "what the conversions are worth").toBe(2 * conversions.count);
  };
};

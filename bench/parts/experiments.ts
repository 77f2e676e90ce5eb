import { setTimeout } from "node:timers/promises";
import type { Accepted, NotificationDetail } from "@shirase/contract/notify";
import type { Part } from "../rig/bench.ts";
import { type Figure, figure, noted, under } from "../rig/figures.ts";
import { seedSubscribers } from "../rig/seed.ts";
import { CONTENT } from "../rig/send.ts";

const variants = [..."ABCDEFGH"].map((name) => ({ name, title: `${CONTENT.title} (${name})` }));

const SENDS = {
  "Eight variants": { variants },
  "A test of two": { variants: variants.slice(0, 2), test: { share: 0.2, decideAfter: 2 } },
  "A holdout": { holdout: 0.1 },
  "A spread": { spreadOver: 10 },
};

/** What each way of dividing a broadcast adds to the rows that a plain one writes. */
export const experiments: Part = async (bench) => {
  const stack = await bench.stack();
  const people = Math.max(4000, bench.scaled(20_000));
  await seedSubscribers(stack, people);

  async function rowsWritten(fields: object): Promise<number> {
    await stack.sink.expect(people);
    const [, usage] = await stack.metering(async () => {
      const { id } = await stack.call<Accepted>("POST", "/notify", { ...CONTENT, ...fields });
      for (const deadline = Date.now() + 300_000; Date.now() < deadline; await setTimeout(500)) {
        const { status, counts } = await stack.call<NotificationDetail>("GET", `/notifications/${id}`);
        if (status !== "done") continue;
        const { reached, repeats } = await stack.sink.tally();
        if (reached === counts.sent && reached + counts.skipped === people && repeats === 0) return;
        throw new Error(`${reached} of ${people} were reached, ${repeats} twice, and ${counts.skipped} held out.`);
      }
      throw new Error(`The notification ${id} did not finish.`);
    });
    return usage.rowsWritten;
  }

  const plain = await rowsWritten({});
  const figures: Figure[] = [
    noted(`D1 rows written for each of ${figure(people)}, in a plain broadcast`, plain / people),
  ];
  for (const [name, fields] of Object.entries(SENDS))
    figures.push(under(0.1, `${name}: rows added for each person`, ((await rowsWritten(fields)) - plain) / people));
  return figures;
};

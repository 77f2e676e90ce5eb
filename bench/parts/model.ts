import type { Assumptions, ModelResult, Scenario } from "../rig/assumptions.ts";
import type { Bench, Part } from "../rig/bench.ts";
import { atMost, type Figure, figure, noted, under } from "../rig/figures.ts";
import { runModel } from "../rig/model.ts";
import { progress } from "../rig/progress.ts";
import { percentile } from "../rig/samples.ts";

/** The other team starts once while consumers are still being added, and once when they are all there. */
const BESIDE = { subscribers: 100, otherSubscribers: 5000, otherStartsAt: [5000, 40_000], singleSendEvery: 200 };

const VARIATIONS: Record<string, Partial<Assumptions>> = {
  "As assumed": {},
  "200 ms a push": { push: 200 },
  "One consumer added after a batch": { addedPerBatch: 1 },
  "A consumer for four waiting messages": { backlogPerConsumer: 4 },
  "D1's thread takes twice as long": { d1Call: 1, d1Write: 10, d1RowRead: 0.005, d1RowWritten: 0.04 },
  "50 ms to D1 and back": { d1RoundTrip: 50 },
};

const slowest = (times: number[]): number => Math.max(0, ...times) / 1000;
const p95 = ({ singleSends }: ModelResult): number => percentile(singleSends, 95) / 1000;
const broadcastTo = (subscribers: number): Scenario => ({ ...BESIDE, subscribers, broadcasts: 1 });

function othersMeanwhile(result: ModelResult): Figure[] {
  return [
    atMost(30, "  another team's broadcast to 5,000 meanwhile", slowest(result.otherBroadcasts), " s"),
    under(1, `  a third team's ${result.singleSends.length} single sends, p95`, p95(result), " s"),
    noted("  its latest reminder", slowest(result.reminders), " s"),
    noted("  D1's thread is busy", 100 * result.d1Busy, "%"),
  ];
}

/** Production cannot be measured here, so this drives the product in virtual time: see `rig/assumptions.ts`. */
export const model: Part = async (bench) => {
  const subscribers = bench.scaled(1_000_000);
  progress(`modelling a broadcast to ${figure(subscribers)}`);
  const result = await runModel(broadcastTo(subscribers));
  return [
    atMost(180, `In the model, a broadcast to ${figure(subscribers)}`, result.load / 1000, " s"),
    noted("  its most consumers at once", result.consumers.bulk ?? 0),
    ...othersMeanwhile(result),
  ];
};

function floodsOf({ scaled }: Bench): [string, Partial<Scenario>][] {
  const [bulkRequests, broadcasts, singleSends] = [scaled(1000), scaled(20), scaled(2000)];
  return [
    [`${figure(bulkRequests)} bulk requests of 100`, { bulkRequests }],
    [`${figure(broadcasts)} broadcasts to 5,000`, { broadcasts, subscribers: 5000 }],
    [`${figure(singleSends)} single sends`, { singleSends }],
  ];
}

export const modelFloods: Part = async (bench) => {
  const figures: Figure[] = [];
  for (const [name, flood] of floodsOf(bench)) {
    progress(`modelling ${name}`);
    const result = await runModel({ ...BESIDE, otherStartsAt: [5000], ...flood });
    figures.push(noted(`In the model, one team's ${name}`, result.load / 1000, " s"), ...othersMeanwhile(result));
  }
  return figures;
};

export const modelVariations: Part = async (bench) => {
  const subscribers = bench.scaled(100_000);
  const figures: Figure[] = [];
  for (const [name, changed] of Object.entries(VARIATIONS)) {
    progress(name);
    const result = await runModel(broadcastTo(subscribers), changed);
    figures.push(
      noted(`${name}: a broadcast to ${figure(subscribers)}`, result.load / 1000, " s"),
      ...othersMeanwhile(result).map(({ measure, value }) => ({ measure, value })),
    );
  }
  return figures;
};

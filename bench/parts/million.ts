import type { Audience, Part } from "../rig/bench.ts";
import { atLeast, atMost, figure, noted } from "../rig/figures.ts";
import type { Heap } from "../rig/inspector.ts";
import { databaseBytes } from "../rig/seed.ts";
import { sendToEveryone } from "../rig/send.ts";
import type { Usage } from "../rig/usage.ts";

async function measure(audience: Audience): Promise<{ rate: number; heap: Heap; usage: Usage }> {
  const [[{ rate }, heap], usage] = await audience.metering(() =>
    audience.watchingHeap(() => sendToEveryone(audience)),
  );
  return { rate, heap, usage };
}

export const million: Part = async (bench) => {
  const small = await bench.audience(bench.scaled(100_000));
  const large = await bench.audience(bench.scaled(1_000_000));
  const bytesBefore = await databaseBytes(large);
  // The smaller goes before and after, so that a machine that slows down meanwhile favours neither.
  const before = await measure(small);
  const { rate, heap, usage } = await measure(large);
  const after = await measure(small);

  const [few, many] = [figure(small.subscribers), figure(large.subscribers)];
  const smallRate = (before.rate + after.rate) / 2;
  const smallPeak = Math.max(before.heap.peak, after.heap.peak);
  const perThousand = (count: number): number => (count * 1000) / large.subscribers;
  return [
    noted(`Rate to ${few} subscribers`, smallRate, "/s"),
    noted(`Rate to ${many} subscribers`, rate, "/s"),
    atLeast(0.85, "Rate, the larger against the smaller", rate / smallRate, "×"),
    noted(`The consumer's peak heap at ${few}`, smallPeak, " MB"),
    noted(`The consumer's peak heap at ${many}`, heap.peak, " MB"),
    noted(`Its heap after a collection at ${few}`, before.heap.floor, " MB"),
    noted(`Its heap after a collection at ${many}`, heap.floor, " MB"),
    atMost(1.25, "Heap after a collection, the larger against the smaller", heap.floor / before.heap.floor, "×"),
    atMost(40, "D1 rows written for 1,000 pushes", perThousand(usage.rowsWritten)),
    atMost(30, "Queue operations for 1,000 pushes", perThousand(usage.queueOperations)),
    noted("D1 rows read for 1,000 pushes", perThousand(usage.rowsRead)),
    noted("D1 calls for 1,000 pushes", perThousand(usage.d1Calls)),
    noted("D1's time in SQL for 1,000 pushes", perThousand(usage.d1Milliseconds), " ms"),
    noted("Invocations for 1,000 pushes", perThousand(usage.invocations)),
    noted("Storage for a subscriber", bytesBefore / large.subscribers, " bytes"),
    noted("Storage for a push's log", ((await databaseBytes(large)) - bytesBefore) / large.subscribers, " bytes"),
  ];
};

import { setTimeout } from "node:timers/promises";
import type { Accepted } from "@shirase/contract/notify";
import type { Audience, Part } from "../rig/bench.ts";
import { atMost, figure, noted } from "../rig/figures.ts";
import { alternate, median, medianRatio, timed } from "../rig/samples.ts";
import { CONTENT } from "../rig/send.ts";

const ROUNDS = 101;

async function timeTo202(audience: Audience): Promise<number> {
  return timed(async () => {
    const { queued } = await audience.call<Accepted>("POST", "/notify", CONTENT);
    if (queued !== audience.subscribers) throw new Error(`${queued} of ${audience.subscribers} were queued.`);
  });
}

/** Locally the consumer shares the API's thread, and would start on a million pushes. So the sends are thrown away. */
async function discarding<Result>(audience: Audience, work: () => Promise<Result>): Promise<Result> {
  const [result] = await audience.withoutConsumer(async () => {
    const result = await work();
    await (await audience.db()).exec("DELETE FROM notifications WHERE finishedAt IS NULL");
    await setTimeout(100);
    return result;
  });
  return result;
}

export const accept: Part = async (bench) => {
  const small = await bench.audience(bench.scaled(1000));
  const large = await bench.audience(bench.scaled(1_000_000));
  const times = await discarding(small, () =>
    discarding(large, () => alternate(ROUNDS, { small: () => timeTo202(small), large: () => timeTo202(large) })),
  );
  return [
    noted(`Time to 202 for a send to ${figure(small.subscribers)} subscribers`, median(times.small), " ms"),
    noted(`Time to 202 for a send to ${figure(large.subscribers)} subscribers`, median(times.large), " ms"),
    atMost(1.5, "Time to 202, the larger against the smaller", medianRatio(times.large, times.small), "×"),
  ];
};

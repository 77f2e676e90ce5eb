import { setTimeout } from "node:timers/promises";
import type { Bench, Part } from "../rig/bench.ts";
import { atLeast, atMost, type Figure, figure, noted } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { progress } from "../rig/progress.ts";
import { RELEASE } from "../rig/release.ts";
import { median } from "../rig/samples.ts";
import { seed, seedSubscribers } from "../rig/seed.ts";
import { CONTENT, checkArrivals } from "../rig/send.ts";
import type { Usage } from "../rig/usage.ts";

const AT_A_TIME = 32;
const ROUNDS = 3;
const LONE_SAMPLES = 40;

interface Round {
  rate: number;
  usage: Usage;
  bytes: number;
}

/** User `un` has device `n`. The last of them is for the lone sends. */
async function withUsers(stack: MeteredStack, users: number): Promise<MeteredStack> {
  await seed(stack, "users", users + 1, "INSERT INTO users (appId, id, createdAt) SELECT ?1, 'u' || n, 0 FROM serial");
  await seedSubscribers(stack, users + 1, "'u' || n");
  return stack;
}

const sendTo = (stack: MeteredStack, user: number): Promise<unknown> =>
  stack.call("POST", "/notify", { ...CONTENT, to: { userIds: [`u${user}`] } });

/** Once everything is recorded. */
async function sizeOf(stack: MeteredStack): Promise<number> {
  const unfinished = (await stack.db()).prepare("SELECT 1 FROM notifications WHERE finishedAt IS NULL LIMIT 1");
  for (; ; await setTimeout(100)) {
    const { results, meta } = await unfinished.all();
    if (results.length === 0) return meta.size_after;
  }
}

async function burstOf(stack: MeteredStack, sends: number): Promise<Round> {
  const before = await sizeOf(stack);
  await stack.sink.expect(sends);
  const [{ rate, after }, usage] = await stack.metering(async () => {
    let next = 0;
    const startedAt = Date.now();
    async function keepSending(): Promise<void> {
      while (next < sends) await sendTo(stack, next++);
    }
    await Promise.all(Array.from({ length: AT_A_TIME }, keepSending));
    await stack.sink.filled();
    const size = await sizeOf(stack);
    return { ...checkArrivals(await stack.sink.tally(), sends, startedAt), after: size };
  });
  return { rate, usage, bytes: after - before };
}

async function timeToSink(stack: MeteredStack, user: number): Promise<number> {
  await sizeOf(stack);
  const startedAt = Date.now();
  const [arrivedAt] = await Promise.all([stack.sink.arrival(user), sendTo(stack, user)]);
  return arrivedAt - startedAt;
}

async function inTurns<Result>(
  stacks: MeteredStack[],
  rounds: number,
  measure: (stack: MeteredStack) => Promise<Result>,
): Promise<[Result[], Result[]]> {
  const results: [Result[], Result[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [side, stack] of stacks.entries()) results[side]?.push(await measure(stack));
  }
  return results;
}

/** Single sends to one user each, against the first release in the same run. */
export const burst: Part = async (bench: Bench): Promise<Figure[]> => {
  const sends = Math.max(4 * AT_A_TIME, bench.scaled(1000));
  const stacks = [await withUsers(await bench.stack(), sends), await withUsers(await bench.releasedStack(), sends)];
  progress("warming up");
  await inTurns(stacks, 1, (stack) => burstOf(stack, 4 * AT_A_TIME));
  const [now, then] = await inTurns(stacks, ROUNDS, (stack) => burstOf(stack, sends));
  const [loneNow, loneThen] = await inTurns(stacks, LONE_SAMPLES, (stack) => timeToSink(stack, sends));

  const each = (rounds: Round[], of: (round: Round) => number): number => median(rounds.map(of)) / sends;
  const used = (rounds: Round[], meter: keyof Usage): number => each(rounds, ({ usage }) => usage[meter]);
  const bytes = (rounds: Round[]): number => each(rounds, (round) => round.bytes);
  const was = (value: number): string => `(${RELEASE}: ${figure(value)})`;
  const rate = (rounds: Round[]): number => median(rounds.map((round) => round.rate));
  return [
    noted(`${figure(sends)} single sends, ${AT_A_TIME} at a time ${was(rate(then))}`, rate(now), "/s"),
    atLeast(
      3,
      `That rate against ${RELEASE}`,
      median(now.map((round, index) => round.rate / (then[index] as Round).rate)),
      "×",
    ),
    atMost(2.5, `D1 calls for each ${was(used(then, "d1Calls"))}`, used(now, "d1Calls")),
    atMost(1.2, `Write transactions for each ${was(used(then, "d1Writes"))}`, used(now, "d1Writes")),
    atMost(10, `Rows written for each ${was(used(then, "rowsWritten"))}`, used(now, "rowsWritten")),
    atMost(Math.round(0.6 * bytes(then)), `Bytes stored for each ${was(bytes(then))}`, bytes(now)),
    atMost(median(loneThen), "A lone single send's median time to the sink", median(loneNow), " ms"),
  ];
};

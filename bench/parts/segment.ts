import { setTimeout } from "node:timers/promises";
import type { Filter } from "@shirase/contract/filters";
import type { Accepted, AudienceCount } from "@shirase/contract/notify";
import type { Audience, Part } from "../rig/bench.ts";
import { atLeast, atMost, figure, noted } from "../rig/figures.ts";
import { progress } from "../rig/progress.ts";
import { timed } from "../rig/samples.ts";
import { seed, seedSubscribers } from "../rig/seed.ts";
import { CONTENT, checkArrivals, sendToEveryone, whenRecorded } from "../rig/send.ts";

const WEEK = 7 * 86_400;
const PATIENCE = 120_000;

/** No index serves it. Every device is asked all five conditions, and the last leaves out every other one. */
const WHERE: Filter = {
  all: [
    { field: "country", op: "in", value: ["DE", "AT"] },
    { field: "lastSeenAt", op: "within", value: WEEK },
    { field: "device.visits", op: "gte", value: 3 },
    { not: { event: "purchase", within: WEEK } },
    { field: "user.plan", op: "ne", value: "pro" },
  ],
};

/** Each device has a user of its own with attributes, and a purchase that is too old to count. */
async function seedPeople(stack: Audience): Promise<void> {
  const { subscribers } = stack;
  const now = Date.now();
  await seed(
    stack,
    "users",
    subscribers,
    `INSERT INTO users (appId, id, attributes, createdAt)
     SELECT ?1, 'user' || n, json_object('name', 'Reader ' || n, 'plan', iif(n % 2, 'pro', 'free')), ?2 FROM serial`,
    now,
  );
  await seedSubscribers(stack, subscribers, "'user' || n");
  await seed(
    stack,
    "devices' attributes",
    subscribers,
    `UPDATE subscriptions SET country = 'DE', lastSeenAt = ?2, attributes = json_object('theme', 'dark', 'visits', 5)
     WHERE id IN (SELECT n + 1 FROM serial) AND +appId = ?1`,
    now,
  );
  await seed(
    stack,
    "events",
    subscribers,
    "INSERT INTO trackedEvents (appId, person, name, createdAt) SELECT ?1, 'user:user' || n, 'purchase', ?2 FROM serial",
    now - 2000 * WEEK,
  );
}

/** Its time includes the exact count before the 202. */
async function sendToSegment(stack: Audience, members: number): Promise<number> {
  const { sink } = stack;
  await sink.expect(stack.subscribers);
  const startedAt = Date.now();
  const { id, queued } = await stack.call<Accepted>("POST", "/notify", { ...CONTENT, to: { segment: "bench" } });
  if (queued !== members) throw new Error(`${queued} devices were counted, and the segment has ${members}.`);
  for (let tally = await sink.tally(); tally.reached < members; tally = await sink.tally()) {
    if (Date.now() - Math.max(startedAt, tally.lastAt) > PATIENCE) break;
    progress(`${figure(tally.reached)} of ${figure(members)} pushes`);
    await setTimeout(100);
  }
  await whenRecorded(stack, id);
  return checkArrivals(await sink.tally(), members, startedAt).rate;
}

export const segment: Part = async (bench) => {
  const subscribers = bench.scaled(1_000_000);
  const members = Math.ceil(subscribers / 2);
  const stack = { ...(await bench.stack()), subscribers };
  await seedPeople(stack);
  await stack.call("PUT", "/segments/bench", { where: WHERE });

  const count = (estimate: boolean): Promise<AudienceCount> =>
    stack.call("POST", "/audience/count", { to: { where: WHERE }, estimate });
  let estimated = 0;
  const firstCount = await timed(async () => {
    estimated = (await count(true)).devices;
  });
  const [exactCount, counting] = await stack.metering(() => timed(() => count(false)));
  // The segment goes before and after, so that a machine that slows down meanwhile favours neither.
  const [before, sending] = await stack.metering(() => sendToSegment(stack, members));
  const [plain, plainUsage] = await stack.metering(() => sendToEveryone(stack));
  const rate = (before + (await sendToSegment(stack, members))) / 2;

  return [
    noted(`A plain broadcast to ${figure(subscribers)}`, plain.rate, "/s"),
    noted("A five-condition segment that holds half of them", rate, "/s"),
    atLeast(0.8, "The segment's rate against the plain one's", rate / plain.rate, "×"),
    atMost(100, "The longest D1 statement", Math.max(counting.longestStatement, sending.longestStatement), " ms"),
    atMost(1000, "Time to the first count", firstCount, " ms"),
    noted("That count against the exact one", estimated / members, "×"),
    noted("Time to the exact count", exactCount, " ms"),
    atMost(40, "D1 rows written for 1,000 plain pushes", (plainUsage.rowsWritten * 1000) / subscribers),
  ];
};

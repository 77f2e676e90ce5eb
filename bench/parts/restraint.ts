import { setTimeout } from "node:timers/promises";
import type { NotificationDetail } from "@shirase/contract/notify";
import type { Bench, Part } from "../rig/bench.ts";
import { atLeast, atMost, type Figure, figure, noted } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { alternate, median, medianRatio } from "../rig/samples.ts";
import { seed, seedSubscribers } from "../rig/seed.ts";
import { CONTENT, sendToEveryone, whenRecorded } from "../rig/send.ts";
import type { Usage } from "../rig/usage.ts";

const ROUNDS = 5;
const AT_A_TIME = 10;

/** Every other device has a user, so both kinds of person are counted. */
async function cappedBroadcast(bench: Bench): Promise<Figure[]> {
  const audience = { ...(await bench.stack()), subscribers: Math.max(2000, bench.scaled(10_000)) };
  const people = audience.subscribers;
  await seed(
    audience,
    "users",
    people / 2,
    "INSERT INTO users (appId, id, createdAt) SELECT ?1, 'user-' || n, 0 FROM serial",
  );
  await seedSubscribers(audience, people, "iif(n % 2, 'user-' || (n / 2), NULL)");
  await sendToEveryone(audience);

  const used = { plain: [] as Usage[], capped: [] as Usage[] };
  const under = (name: keyof typeof used, caps: object[]) => async (): Promise<number> => {
    await audience.call("PATCH", `/apps/${audience.appId}`, { caps });
    const [{ rate }, usage] = await audience.metering(() => sendToEveryone(audience));
    used[name].push(usage);
    return rate;
  };
  const rates = await alternate(ROUNDS, {
    plain: under("plain", []),
    capped: under("capped", [{ max: 100, per: 86_400 }]),
  });
  const middle = (runs: Usage[], name: keyof Usage): number => median(runs.map((run) => run[name]));
  const added = (name: keyof Usage): number => (middle(used.capped, name) - middle(used.plain, name)) / people;
  return [
    noted(`A broadcast under a cap, to ${figure(people)} people`, median(rates.capped), "/s"),
    atLeast(0.7, "Its rate against a plain one's", medianRatio(rates.capped, rates.plain), "×"),
    atMost(1, "D1 rows that the cap writes for each person", Number(added("rowsWritten").toFixed(2))),
    noted("D1 rows that it reads for each", added("rowsRead")),
    noted("D1 time that it takes for each", added("d1Milliseconds") * 1000, " µs"),
  ];
}

async function until(what: string, done: () => Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + 300_000; !(await done()); await setTimeout(200))
    if (Date.now() > deadline) throw new Error(`${what} did not happen.`);
}

/** From the first request to the digest's push. The window is ended by hand, once every event is in. */
async function digestOf(stack: MeteredStack, events: number): Promise<Usage> {
  const db = await stack.db();
  const open = (): Promise<{ id: string; events: number } | null> =>
    db.prepare("SELECT id, events FROM digests").first();
  const waiting = Array.from({ length: events }, (_, event) => event).values();
  const [id, usage] = await stack.metering(async () => {
    await Promise.all(
      Array.from({ length: AT_A_TIME }, async () => {
        for (const event of waiting) {
          const digest = { key: "likes", window: 3600, actor: `actor-${event}` };
          await stack.call("POST", "/notify", { ...CONTENT, to: { userIds: ["reader"] }, inbox: true, digest });
        }
      }),
    );
    await until("Collecting every event", async () => (await open())?.events === events);
    const { id } = (await open()) as { id: string };
    await stack.sink.expect(1);
    await db.prepare("UPDATE digests SET dueAt = ?1, sweepAt = ?1").bind(Date.now()).run();
    await stack.tick();
    await stack.sink.filled();
    await whenRecorded(stack, id);
    return id;
  });
  const { collected } = await stack.call<NotificationDetail>("GET", `/notifications/${id}`);
  if (collected?.count !== events) throw new Error(`The digest counted ${collected?.count} of ${events} events.`);
  return usage;
}

async function digestCosts(bench: Bench): Promise<Figure[]> {
  const stack = await bench.stack();
  await stack.call("PUT", "/users/reader", {});
  await seedSubscribers(stack, 1, "'reader'");
  const many = Math.max(100, bench.scaled(1000));
  const few = Math.round(many / 10);
  const [small, large] = [await digestOf(stack, few), await digestOf(stack, many)];
  const growth = (name: keyof Usage): number => large[name] / many / (small[name] / few);
  return [
    noted(`D1 rows read for each of ${figure(many)} events in one digest`, large.rowsRead / many),
    noted("D1 rows written for each", large.rowsWritten / many),
    atMost(1.2, `Rows read for each, against a digest of ${figure(few)}`, growth("rowsRead"), "×"),
    atMost(1.2, "Rows written for each, against the same", growth("rowsWritten"), "×"),
  ];
}

export const restraint: Part = async (bench) => [...(await cappedBroadcast(bench)), ...(await digestCosts(bench))];

import { setTimeout } from "node:timers/promises";
import type { Journey } from "@shirase/contract/journeys";
import type { Audience, Part } from "../rig/bench.ts";
import { atLeast, atMost, figure, noted } from "../rig/figures.ts";
import { seed } from "../rig/seed.ts";
import { CONTENT, checkArrivals, sendToEveryone } from "../rig/send.ts";
import { seedUsersWithDevices } from "./reminders.ts";

const MONTH = 30 * 86_400;
const DEFINITION = {
  trigger: { event: "cart_updated" },
  exitOn: ["purchase"],
  steps: [{ wait: MONTH }, { send: { ...CONTENT, title: "Your cart, {{ event.data.name }}." } }],
};

async function until(audience: Audience, isDone: (journey: Journey) => boolean): Promise<void> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(100))
    if (isDone(await audience.call<Journey>("GET", "/journeys/cart"))) return;
  throw new Error("The journey did not catch up.");
}

/** Copies of the one real run, which is number 1 and user-0's, for the users from 1 to below `runs`. */
async function copyRun(audience: Audience, runs: number): Promise<void> {
  await seed(
    audience,
    "runs",
    runs - 1,
    `INSERT INTO journeyRuns (appId, journeyId, number, person, version, epoch, step, dueAt, startedAt, event)
     SELECT ?1, journeyId, n + 2, 'user:user-' || (n + 1), version, epoch, step, dueAt, startedAt,
       replace(event, 'user-0', 'user-' || (n + 1))
     FROM (SELECT * FROM journeyRuns WHERE journeyId = 1 AND number = 1), serial`,
  );
  const db = await audience.db();
  await db.exec(`UPDATE journeys SET lastRun = ${runs}, entered = ${runs}, active = ${runs}`);
  await db.exec(`UPDATE journeyCounts SET entered = ${runs}, waiting = ${runs}`);
}

export const journeys: Part = async (bench) => {
  const [due, waiting] = [Math.max(2000, bench.scaled(100_000)), Math.max(4000, bench.scaled(1_000_000))];
  const audience = await seedUsersWithDevices(await bench.stack(), due);
  const { sink } = audience;
  const broadcast = await sendToEveryone(audience);
  const raise = (name: string, userId: string) =>
    audience.call("POST", "/events", { name, userId, data: { name: userId } });
  /** The first of a name, and the first of a month, write more than the rest. */
  async function rowsWrittenBy(name: string): Promise<number> {
    await raise(name, "bystander");
    return (await audience.metering(() => raise(name, "bystander")))[1].rowsWritten;
  }
  async function rowsReadByCron(): Promise<number> {
    await audience.tick();
    return (await audience.metering(audience.tick))[1].rowsRead;
  }

  const plainEvent = await rowsWrittenBy("purchase");
  await audience.call("PUT", "/journeys/cart", DEFINITION);
  await raise("cart_updated", "user-0");
  await until(audience, ({ runs }) => runs.active === 1);
  const cronWithOne = await rowsReadByCron();
  await copyRun(audience, waiting);
  const cronWithMany = await rowsReadByCron();
  const extraRows = Math.max(await rowsWrittenBy("viewed"), await rowsWrittenBy("purchase")) - plainEvent;

  const db = await audience.db();
  await sink.expect(due);
  await db.exec(`UPDATE journeyRuns SET dueAt = ${Date.now()} WHERE journeyId = 1 AND number <= ${due}`);
  const dueAt = Date.now();
  await db.exec(`UPDATE journeys SET dueAt = ${dueAt}, sweepAt = ${dueAt}`);
  const [, usage] = await audience.metering(async () => {
    await audience.tick();
    await sink.filled();
    await until(audience, ({ counts }) => counts[1]?.sent === due);
  });
  const tally = await sink.tally();
  const { rate, plaintext } = checkArrivals(tally, due, dueAt);
  if (!plaintext.includes(`user-${tally.sample?.device}.`)) throw new Error(`A user got another's text: ${plaintext}`);

  const perThousand = (count: number): number => (count * 1000) / due;
  return [
    noted(`${figure(due)} runs due at once, each with its own text: none twice or lost`, rate, "/s"),
    noted("A broadcast to the same users", broadcast.rate, "/s"),
    atLeast(0.5, "The runs' rate against the broadcast's", rate / broadcast.rate, "×"),
    noted("D1 calls for 1,000 runs", perThousand(usage.d1Calls)),
    noted("Queue operations for 1,000 runs", perThousand(usage.queueOperations)),
    noted("D1 rows written for 1,000 runs", perThousand(usage.rowsWritten)),
    noted("D1's time in SQL for 1,000 runs", perThousand(usage.d1Milliseconds), " ms"),
    atMost(0, `Further rows that an idle cron reads at ${figure(waiting)} waiting runs`, cronWithMany - cronWithOne),
    atMost(0, "Further rows written by an event that concerns no run", extraRows),
  ];
};

import { setTimeout } from "node:timers/promises";
import type { Notification } from "@shirase/contract/notifications";
import type { Audience, Part } from "../rig/bench.ts";
import { atLeast, atMost, figure, noted } from "../rig/figures.ts";
import type { Heap } from "../rig/inspector.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { progress } from "../rig/progress.ts";
import { seed, seedSubscribers } from "../rig/seed.ts";
import { CONTENT, checkArrivals, sendToEveryone, whenRecorded } from "../rig/send.ts";
import type { Usage } from "../rig/usage.ts";

const MINUTE = 60_000;
/** For storing the reminders and for cron to find them. */
const HEAD_START = 20_000;

/** Stores one user's reminder through the API, and gives every other user a copy with a text of their own. */
async function seedReminders(audience: Audience, dueAt: number): Promise<void> {
  const time = new Date(dueAt).toISOString().slice(11, 16);
  const payload = { ...CONTENT, title: "Lunch, user-0." };
  await audience.call("PUT", "/users/user-0/reminders/lunch", { time, payload });
  await seed(
    audience,
    "reminders",
    audience.subscribers,
    `INSERT INTO reminders (appId, label, time, days, script, userId, zone, nextAt, nextDate, groupKey)
     SELECT ?1, label, time, days, replace(script, 'user-0', 'user-' || n), 'user-' || n, zone, nextAt, nextDate, groupKey
     FROM (SELECT * FROM reminders WHERE appId = ?1 AND userId = 'user-0' LIMIT 1), serial WHERE n > 0`,
  );
}

export async function seedUsersWithDevices(stack: MeteredStack, users: number): Promise<Audience> {
  const audience = { ...stack, subscribers: users };
  await seed(
    audience,
    "users",
    users,
    "INSERT INTO users (appId, id, createdAt) SELECT ?1, 'user-' || n, 0 FROM serial",
  );
  await seedSubscribers(audience, users, "'user-' || n");
  return audience;
}

/** Gives every user a reminder in the coming minute, and waits for them. Throws if one is early, repeated or lost. */
export async function sendReminders(
  audience: Audience,
): Promise<{ rate: number; firstAfter: number; heap: Heap; usage: Usage }> {
  const { sink, subscribers: users } = audience;

  await sink.expect(users);
  const dueAt = Math.ceil((Date.now() + HEAD_START) / MINUTE) * MINUTE;
  await seedReminders(audience, dueAt);
  await audience.tick();
  if (Date.now() >= dueAt) throw new Error("The minute began before the reminders were stored.");
  const [{ id }] = (await audience.call<{ data: [Notification] }>("GET", "/notifications")).data;

  const [[{ counts }, heap], usage] = await audience.metering(() =>
    audience.watchingHeap(async () => {
      for (; Date.now() < dueAt; await setTimeout(200))
        progress(`${Math.ceil((dueAt - Date.now()) / 1000)} s to the minute`);
      await sink.filled();
      return whenRecorded(audience, id);
    }),
  );
  const tally = await sink.tally();
  const { rate, plaintext } = checkArrivals(tally, users, dueAt);
  if (counts.sent !== users) throw new Error(`${counts.sent} of ${users} reminders were recorded as sent.`);
  if (!plaintext.includes(`user-${tally.sample?.device}.`)) throw new Error(`A user got another's text: ${plaintext}`);
  if (tally.firstAt < dueAt) throw new Error(`A reminder came ${dueAt - tally.firstAt} ms early.`);

  return { rate, firstAfter: tally.firstAt - dueAt, heap, usage };
}

export const reminders: Part = async (bench) => {
  const users = Math.max(2000, bench.scaled(100_000));
  const audience = await seedUsersWithDevices(await bench.stack(), users);
  const [broadcast] = await audience.watchingHeap(() => sendToEveryone(audience));
  const { rate, firstAfter, heap, usage } = await sendReminders(audience);

  const perThousand = (count: number): number => (count * 1000) / users;
  return [
    noted(`${figure(users)} reminders in one minute: none early, twice or lost`, rate, "/s"),
    noted("A broadcast to the same users", broadcast.rate, "/s"),
    atLeast(0.5, "Reminders' rate against the broadcast's", rate / broadcast.rate, "×"),
    atMost(2000, "From the minute to the first reminder", firstAfter, " ms"),
    noted("The consumer's peak heap during reminders, with no cap", heap.peak, " MB"),
    atMost(30, "D1 calls for 1,000 reminders", perThousand(usage.d1Calls)),
    atMost(30, "Queue operations for 1,000 reminders", perThousand(usage.queueOperations)),
    atMost(50, "D1 rows written for 1,000 reminders", perThousand(usage.rowsWritten)),
    noted("D1 rows read for 1,000 reminders", perThousand(usage.rowsRead)),
    noted("D1's time in SQL for 1,000 reminders", perThousand(usage.d1Milliseconds), " ms"),
  ];
};

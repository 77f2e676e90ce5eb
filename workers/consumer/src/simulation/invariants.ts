import { FINAL_OUTCOMES } from "@shirase/contract/notifications";
import { PLANS } from "@shirase/contract/plans";
import { MAX_UNRECORDED } from "@shirase/core/delivery/send/send";
import { type Delivery, isOpen, MAX_RETRIES, unpackDeliveries } from "@shirase/core/delivery/store/deliveries";
import { expect } from "vitest";
import { INJECTED } from "./faults.ts";
import { checkPushes, checkWebhooks, wasReportedGone } from "./outside.ts";
import type { Pledge } from "./pledges.ts";
import type { Run } from "./run.ts";
import type { Device } from "./town.ts";
import { checkTraces } from "./traces.ts";

type Logged = Delivery & { title: string; notificationId: string; place: string };
export type Stored = Awaited<ReturnType<typeof readStored>>;

async function readStored({ read, app }: Run) {
  const [notifications, batches, letters, usage, daily, inactive, [counted], entries, messages] = await read(
    "SELECT *, message ->> '$.content.title' AS title FROM notifications",
    "SELECT * FROM batches",
    "SELECT * FROM deadLetters",
    "SELECT * FROM usage",
    "SELECT * FROM dailyCounts",
    "SELECT id FROM subscriptions WHERE inactiveReason = 'gone'",
    `SELECT sum(active) AS active FROM audienceCounts WHERE appId = '${app.id}'`,
    "SELECT userId, content ->> 'title' AS title FROM inboxEntries JOIN inboxContents ON inboxContents.id = contentId",
    "SELECT * FROM webhookMessages",
  );
  const deliveries: Logged[] = batches.flatMap(({ id, notificationId, createdAt, deliveries, messages }) =>
    unpackDeliveries(JSON.parse(deliveries), createdAt).map((delivery, slot) => ({
      ...delivery,
      notificationId,
      place: `${id} ${slot}`,
      title:
        JSON.parse(messages)?.[delivery.message].content.title ??
        notifications.find(({ id }) => id === notificationId).title,
    })),
  );
  const gone = inactive.map(({ id }) => id);
  return { notifications, deliveries, letters, usage, daily, gone, active: counted.active, entries, messages };
}

const sum = (rows: object[], column: string) => rows.reduce((total, row) => total + row[column], 0);

/** Whether what is recorded for a device follows from what the customer did and what its push service said. */
function isJustified(run: Run, pledge: Pledge, device: Device, { code, attempts }: Logged, answers: string[]): boolean {
  const failures = answers.filter((answer) => ["unavailable", "silent", "cut off"].includes(answer)).length;
  if (attempts > answers.length) return false;
  if (["accepted", "gone", "refused"].includes(code)) return answers.includes(code);
  if (["service_error", "timeout", "network_error"].includes(code)) return failures > MAX_RETRIES;
  if (code === "device_inactive") return wasReportedGone(run, device);
  if (code === "internal_error") {
    const unrecorded = [...run.fates.values()].filter(({ leaseUntil, recorded }) => leaseUntil && !recorded);
    return unrecorded.length >= MAX_UNRECORDED || run.notes.some(({ what }) => what === "d1 goes down");
  }
  return code === pledge.excuse || (code === pledge.stop?.code && pledge.stop.devices.includes(device));
}

function checkOutcomes(run: Run, { deliveries, gone }: Stored) {
  // A digest goes out under the title of its last event. Its story checks the events.
  const pushed = deliveries.filter(({ code }) => code !== "digested");
  const logged = Map.groupBy(pushed, ({ title, subscriptionId }) => `${title} to ${subscriptionId}`);
  const pushes = Map.groupBy(run.pushes, ({ title, device }) => `${title} to ${device.id}`);
  for (const pledge of run.pledges) {
    for (const device of pledge.devices) {
      const name = `${pledge.title} to ${device.id}`;
      const [own = [], answers = []] = [logged.get(name), pushes.get(name)?.map(({ answer }) => answer)];
      logged.delete(name);
      pushes.delete(name);
      const leftOut = gone.includes(device.id) || (pledge.stop?.leavesNoTrace && pledge.stop.devices.includes(device));
      if (own.length === 0 && answers.length === 0 && leftOut) continue;
      if (own.length !== 1) expect.fail(`${name} has ${own.length} outcomes`);
      if (isOpen(own[0]) || !isJustified(run, pledge, device, own[0], answers))
        expect.fail(`${name} was answered [${answers}] and is recorded as ${JSON.stringify(own[0])}`);
    }
  }
  expect([...logged.keys(), ...pushes.keys()], "what nobody asked for").toEqual([]);
  for (const ending of new Set(deliveries.map(({ outcome, code }) => `ended ${outcome} ${code}`))) run.note(ending);
}

function checkCounters(run: Run, { notifications, deliveries, usage, daily, entries }: Stored) {
  const countsOf = (list: Logged[]) =>
    Object.fromEntries(FINAL_OUTCOMES.map((final) => [final, list.filter(({ outcome }) => outcome === final).length]));
  for (const row of notifications) {
    const own = deliveries.filter(({ notificationId }) => notificationId === row.id);
    const finished = { dueAt: null, finishedAt: expect.any(Number), sendCredit: 0, entryCredit: 0 };
    expect(row, "a notification's counters").toMatchObject({ ...finished, ...countsOf(own), planned: own.length });
  }
  const counts = countsOf(deliveries);
  for (const [outcome, count] of Object.entries(counts))
    expect(
      sum(
        daily.filter(({ metric }) => metric === outcome),
        "count",
      ),
      `the daily count of ${outcome}`,
    ).toBe(count);

  expect(sum(usage, "sends"), "the sends charged").toBe(run.usedBefore + counts.sent + counts.failed + counts.gone);
  expect(sum(usage, "sends"), "the sends charged").toBeLessThanOrEqual(PLANS.pro.monthlySends);
  expect([sum(usage, "inboxEntries"), sum(notifications, "entries")], "the entries charged and counted").toEqual([
    entries.length,
    entries.length,
  ]);

  const clicks = new Set(run.clicks.map(({ title, device }) => `${title} ${device.id}`)).size;
  expect(sum(notifications, "clicked"), "the clicks").toBe(clicks);
  if (clicks > 0) run.note("clicked");
}

function checkDevices(run: Run, { deliveries, gone, active }: Stored) {
  const reported = deliveries.filter(({ outcome }) => outcome === "gone").map(({ subscriptionId }) => subscriptionId);
  expect(new Set(gone), "the deactivated devices").toEqual(new Set(reported));
  expect(active, "the count of active devices").toBe(run.devices.length - gone.length);
}

function checkDeadLetters({ deliveries, letters }: Stored) {
  const waiting = letters.filter(({ replayedAt }) => replayedAt === null);
  const exhausted = deliveries.filter(({ outcome, failures }) => outcome === "failed" && failures > MAX_RETRIES);
  expect(
    waiting.flatMap(({ batchId, slots }) => JSON.parse(slots).map((slot) => `${batchId} ${slot}`)).sort(),
    "the deliveries in dead letters",
  ).toEqual(exhausted.map(({ place }) => place).sort());
}

function checkInboxes({ pledges }: Run, { entries }: Stored) {
  for (const { title, inbox = [], stop } of pledges) {
    // Whether a revoked user's entry was ever stored depends on which came first.
    const owed = (userId: string) => !stop?.devices.some((device) => device.userId === userId);
    const holders = entries.filter((entry) => entry.title === title).map(({ userId }) => userId);
    expect(holders.filter(owed).sort(), `the inbox entries of ${title}`).toEqual(inbox.filter(owed).sort());
  }
}

function checkLogs(run: Run) {
  const { logs, limits } = run.world;
  // A request that shares a call with one that stalls gives up after a minute.
  const stalled = run.notes.some(({ what }) => what.includes(" stalls "));
  const explained = (error: string) => error.includes(INJECTED) || (stalled && error.includes("was gathered with"));
  const unexplained = logs.filter(({ level, error }) => level === "error" && error && !explained(error));
  expect([...unexplained, ...limits.breaches()], "errors that no fault explains").toEqual([]);
  for (const event of new Set(logs.map(({ event }) => event))) run.note(`logged ${event}`);
}

export async function checkInvariants(run: Run) {
  const stored = await readStored(run);
  checkLogs(run);
  checkPushes(run);
  checkOutcomes(run, stored);
  checkCounters(run, stored);
  checkDevices(run, stored);
  checkDeadLetters(stored);
  checkInboxes(run, stored);
  if (run.traced) await checkTraces(run, stored);
  if (run.hasWebhook) checkWebhooks(run, stored);
}

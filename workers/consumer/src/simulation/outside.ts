import { expect } from "vitest";
import type { Stored } from "./invariants.ts";
import type { Run } from "./run.ts";
import { type Push, RETRY_AFTER } from "./services.ts";
import type { Device } from "./town.ts";

const FINAL = ["accepted", "gone", "refused"];

/** Only a fault can keep a sender from recording, and only then may its answers be asked for again. */
const wentUnrecorded = ({ sender }: Push) => sender.faulted && !sender.recorded;

export const wasReportedGone = ({ pushes }: Run, device: Device) =>
  pushes.some((push) => push.device === device && push.answer === "gone");

function checkRepeat(run: Run, name: string, earlier: Push, push: Push) {
  if (push.tag !== earlier.tag) expect.fail(`${name} was repeated under another tag`);
  if (wentUnrecorded(earlier)) {
    if (earlier.answer === "accepted") run.note("an unrecorded push was repeated");
  } else if (FINAL.includes(earlier.answer)) {
    expect.fail(`${name} was pushed again though it had been ${earlier.answer}`);
  } else if (earlier.answer === "throttled" && push.at < earlier.at + RETRY_AFTER) {
    expect.fail(`${name} was pushed again before its Retry-After`);
  }
}

/** What the devices got: nothing early, nothing that had been stopped, and nothing twice without cause. */
export function checkPushes(run: Run) {
  const { sendTimeoutMs } = run.world.core.settings;
  for (const [name, pushes] of Map.groupBy(run.pushes, ({ title, device }) => `${title} to ${device.id}`)) {
    const { dueAt, stop } = run.pledges.find(({ title }) => title === pushes[0].title) ?? {};
    for (const [index, push] of pushes.entries()) {
      const { at, device, sender } = push;
      if (at < dueAt?.(device)) expect.fail(`${name} came ${dueAt(device) - at} ms early`);
      if (!(at + sendTimeoutMs <= sender.leaseUntil)) expect.fail(`${name} could outlast its sender's lease`);
      if (sender.claimedAt > stop?.at && stop.devices.includes(device))
        expect.fail(`${name} went out after ${stop.code}`);
      for (const earlier of pushes.slice(0, index)) checkRepeat(run, name, earlier, push);
    }
  }
  if (run.pushes.some(({ sender }) => sender.faulted && sender.recorded)) run.note("a sender recorded despite a fault");
}

/** Each event reaches the receiver at least once, always under one id, and is repeated only after a fault. */
export function checkWebhooks(run: Run, { notifications, letters, gone, messages }: Stored) {
  const events = [...Map.groupBy(run.told, ({ id }) => id)].map(([id, attempts]) => {
    const taken = attempts.filter(({ ok }) => ok);
    expect(new Set(attempts.map(({ body }) => body)).size, `the bodies sent as ${id}`).toBe(1);
    expect(taken.length, `the times that ${id} arrived`).toBeGreaterThan(0);
    expect(taken.filter(({ sender }) => !sender.faulted).length, `the times that ${id} arrived`).toBeLessThan(2);
    if (taken.length > 1) run.note("a webhook was repeated");
    return JSON.parse(attempts[0].body);
  });
  expect(
    messages.map(({ status }) => status),
    "the webhook messages",
  ).toEqual(events.map(() => "delivered"));

  const told = (type: string, field: string) =>
    events.flatMap((event) => (event.type === type ? event.data[field] : [])).sort();
  expect(told("dead_letter.created", "id"), "dead_letter.created").toEqual(letters.map(({ id }) => id).sort());
  expect(told("subscription.deactivated", "id"), "subscription.deactivated").toEqual(
    gone.map((id) => `sub_${id}`).sort(),
  );
  expect(told("notification.clicked", "notificationId"), "notification.clicked").toEqual(
    notifications.flatMap(({ id, clicked }) => Array(clicked).fill(id)).sort(),
  );
  // A replay or an Expo receipt opens a notification again, and so does a reminder that is set for its minute late.
  const reopened = run.notes.some(({ what }) =>
    ["replayed", "Expo took a push back", "story reminders", "story routine"].includes(what),
  );
  const done = told("notification.done", "id");
  expect(reopened ? [...new Set(done)] : done, "notification.done").toEqual(
    notifications.flatMap(({ id, planned, occurrence }) => (planned > 0 || occurrence === null ? id : [])).sort(),
  );
}

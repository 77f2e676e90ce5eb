import type { TraceItem } from "@shirase/contract/trace";
import { expect } from "vitest";
import type { Stored } from "./invariants.ts";
import { wasReportedGone } from "./outside.ts";
import type { Run } from "./run.ts";
import { type Device, USERS } from "./town.ts";

interface Person {
  query: string;
  userId: string | null;
  devices: Device[];
}

/** Each user, each device that has none, and one device of a user who has two. */
function peopleOf({ devices }: Run): Person[] {
  const alone = [
    ...devices.filter(({ userId }) => userId === null),
    devices.findLast(({ userId }) => userId === "ana"),
  ];
  return [
    ...USERS.map((userId) => ({
      query: `userId=${userId}`,
      userId,
      devices: devices.filter((device) => device.userId === userId),
    })),
    ...alone.map((device) => ({ query: `subscriptionId=sub_${device.id}`, userId: device.userId, devices: [device] })),
  ];
}

const pushesTo = ({ pushes }: Run, devices: Device[]) => pushes.filter(({ device }) => devices.includes(device));

function agreesWithPushes(run: Run, { devices }: Person, { title, outcome, code, deliveries }: TraceItem): boolean {
  if (code === "digested") return outcome === "skipped";
  const seen = pushesTo(run, devices).filter((push) => push.title === title);
  const answers = seen.map(({ answer }) => answer);
  if (seen.some(({ answer, sender }) => answer === "accepted" && !sender.faulted) && outcome !== "sent") return false;
  if (["accepted", "gone", "refused"].includes(code) && !answers.includes(code)) return false;
  return seen.every(({ device }) => deliveries.some(({ subscriptionId }) => subscriptionId === `sub_${device.id}`));
}

function explainsSilence(run: Run, { userId, devices }: Person, item: TraceItem, all: TraceItem[]): boolean {
  const { title, code, inbox } = item;
  const pledge = run.pledges.find((each) => each.title === title);
  const owed = devices.filter((device) => pledge.devices.includes(device));
  const untraceable = pledge.stop?.leavesNoTrace && owed.every((device) => pledge.stop.devices.includes(device));
  if (code === "event_repeated")
    return all.some((other) => other !== item && other.title === title && (other.inbox || other.deliveries.length > 0));
  // Of two twins, the one that the pushes did not come from may have found no device either.
  const twin = all.some((other) => other !== item && other.title === title && other.deliveries.length > 0);
  if (!twin && pushesTo(run, devices).some((push) => push.title === title)) return false;
  if (inbox && !pledge.inbox?.includes(userId)) return false;

  if (code === "no_device") return devices.length === 0;
  if (code === "device_inactive") return devices.every((device) => wasReportedGone(run, device));
  if (code === "not_in_audience") return owed.length === 0;
  return ["time_passed", "changed_since"].includes(code) && untraceable;
}

/** For each person and each notification, the trace gives a reason that agrees with what the push services saw. */
export async function checkTraces(run: Run, { notifications }: Stored) {
  const trace = async (query: string): Promise<TraceItem[]> => (await run.app.ok("GET", `/trace?${query}`)).data;
  for (const person of peopleOf(run)) {
    const { query, userId, devices } = person;
    const items = await trace(query);
    for (const item of items) {
      const othersText = / for /.test(item.title) && !item.title.endsWith(` for ${userId}`);
      const agrees =
        item.deliveries.length > 0 ? agreesWithPushes(run, person, item) : explainsSilence(run, person, item, items);
      if (othersText || !agrees) expect.fail(`The trace of ${query} says ${JSON.stringify(item)}`);
    }

    const owed = run.pledges.filter(
      (pledge) => !pledge.stop?.leavesNoTrace && devices.some((device) => pledge.devices.includes(device)),
    );
    expect(
      items.map(({ title }) => title),
      `the titles in the trace of ${query}`,
    ).toEqual(expect.arrayContaining([...owed, ...pushesTo(run, devices)].map(({ title }) => title)));
    for (const { id } of notifications) {
      const listed = items.filter(({ notificationId }) => notificationId === id);
      const unlisted = [expect.objectContaining({ code: "not_addressed", title: null })];
      expect(await trace(`${query}&notificationId=${id}`), `the trace of ${id} for ${query}`).toEqual(
        listed.length > 0 ? listed : unlisted,
      );
    }
  }
}

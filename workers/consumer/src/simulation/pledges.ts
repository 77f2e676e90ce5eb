import { MINUTE } from "../../../../tests/harness/world.ts";
import type { Run } from "./run.ts";
import type { Device } from "./town.ts";

/** What the customer has been promised about one message, which its title tells from all others. */
export interface Pledge {
  title: string;
  devices: Device[];
  /** No push may come before this. */
  dueAt?: (device: Device) => number;
  /** The users who get an inbox entry. */
  inbox?: string[];
  /** Set once the customer tries to stop it for some. `at` is when that was confirmed. */
  stop?: { devices: Device[]; code: string; at?: number; leavesNoTrace?: boolean };
  /** A reason for which any of its deliveries may be skipped or missed. */
  excuse?: string;
}

/** What a customer does. It may return a check for when all has settled. */
export type Story = (run: Run, title: string) => Promise<undefined | (() => Promise<void>)>;

export const ofUsers = ({ devices }: Run, userIds: string[]) =>
  devices.filter(({ userId }) => userIds.includes(userId));

/** Sometimes inside the pipeline's first steps, and sometimes among its retries. */
export const aMoment = ({ dice, timeline }: Run) => timeline.wait(dice.between(0, dice.pick([300, 1000, 3 * MINUTE])));

export function pledge(run: Run, title: string, devices: Device[], terms: Partial<Pledge> = {}): Pledge {
  run.pledges.push({ title, devices, ...terms });
  return run.pledges.at(-1);
}

export function notify(run: Run, title: string, fields = {}, key = title) {
  return run.ask(run.app, "POST", "/notify", { title, body: "Text", ...fields }, { "Idempotency-Key": key });
}

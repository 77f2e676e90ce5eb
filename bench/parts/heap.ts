import type { Part } from "../rig/bench.ts";
import { under } from "../rig/figures.ts";
import { withHeapCap } from "../rig/heap-cap.ts";
import { sendToEveryone } from "../rig/send.ts";
import { seedUsersWithDevices, sendReminders } from "./reminders.ts";

/** Half of production's 128 MB. With no cap V8 is in no hurry to collect, and a peak is mostly garbage. */
const CAP = 64;

/** A consumer that needs more than the cap ends workerd, and the part fails. */
export const heap: Part = async (bench) => {
  const stack = await withHeapCap(CAP, () => bench.stack());
  const audience = await seedUsersWithDevices(stack, Math.max(10_000, bench.scaled(100_000)));
  const [, broadcast] = await audience.watchingHeap(() => sendToEveryone(audience));
  const { heap } = await sendReminders(audience);
  return [
    under(64, `Under a cap of ${CAP} MB, the consumer's peak heap in a broadcast`, broadcast.peak, " MB"),
    under(64, "The same during reminders", heap.peak, " MB"),
  ];
};

import { HELLO } from "./tenant.ts";
import { createWorld, MINUTE } from "./world.ts";

/** The clock starts on Wednesday 2027-03-10 at 12:00 UTC, which is 21:00 in Tokyo and 04:00 in Los Angeles. */
export async function setUp(options = {}) {
  const world = await createWorld();
  const app = await world.tenant(options);
  const remind = (fields = {}, userId = "ana", label = "lunch") =>
    app.ok("PUT", `/users/${userId}/reminders/${label}`, { time: "12:30", payload: HELLO, ...fields });
  /** Jumps to just before `time`, and runs through it with cron every minute. */
  async function pass(time: string) {
    world.now = Math.max(world.now, Date.parse(`2027-03-${time}Z`) - 130_000);
    await world.run(3 * MINUTE, { tick: MINUTE });
  }
  return { world, app, remind, pass };
}

/** The day and time of each request for a device. */
export const sentAt = ({ requests }) => requests.map(({ at }) => new Date(at).toISOString().slice(8, 19));

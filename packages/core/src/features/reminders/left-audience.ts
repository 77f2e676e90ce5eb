import { eq } from "drizzle-orm";
import { devicesInAudience } from "../../audience/walk.ts";
import type { Claim } from "../../delivery/send/claim.ts";
import type { Recipient } from "../../delivery/send/policies.ts";
import { type LoadedPolicy, skip } from "../../delivery/store/policy.ts";
import { audienceOf } from "./schedule-runs.ts";
import { schedules } from "./schema.ts";

/** A push that waited while its schedule got another audience goes only to a device of that audience. */
export const leftAudience: LoadedPolicy<Recipient, Claim> = {
  async load(core, { app }, recipients) {
    const scheduleId = recipients[0]?.message.recheckSchedule;
    if (scheduleId === undefined) return () => undefined;
    const [schedule] = await core.db.select().from(schedules).where(eq(schedules.id, scheduleId));
    const ids = recipients.map(({ delivery }) => delivery.subscriptionId);
    const wanted = new Set(schedule && (await devicesInAudience(core, app.id, audienceOf(schedule), ids)));
    return ({ delivery }) => (wanted.has(delivery.subscriptionId) ? undefined : skip("reminder_changed"));
  },
};

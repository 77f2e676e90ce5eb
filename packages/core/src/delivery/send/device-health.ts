import type { ReasonCode } from "@shirase/contract/reasons";
import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import { subscriptions } from "../../audience/schema.ts";
import { deactivate } from "../../audience/subscriptions.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { type Delivery, MAX_RETRIES } from "../store/deliveries.ts";
import type { Claim, Device } from "./claim.ts";

const STREAK_TO_RETIRE = 3;
/** These say something of the app or of Shirase, and nothing of the device. */
const BLAMELESS: ReasonCode[] = [
  "vapid_refused",
  "credentials_refused",
  "too_large",
  "unknown_service",
  "internal_error",
];

function countsAgainst(core: Core, claim: Claim, delivery: Delivery, device: Device): boolean {
  if (!claim.app.settings.retireFailing || BLAMELESS.includes(delivery.code)) return false;
  // More attempts than one round has means a replay, and the notification has been counted once already.
  if (delivery.attempts > MAX_RETRIES + 1) return false;
  const failing = claim.services.get(core.plugins.channels[device.channel].origin(core, device))?.failing ?? [];
  return failing.every((id) => id === device.id);
}

/** What the claim's new outcomes mean for their devices. A broadcast to healthy devices writes nothing here. */
export function deviceWrites(core: Core, claim: Claim): Statement[] {
  const [gone, recovered, failed, retired]: [number[], number[], number[], number[]] = [[], [], [], []];
  for (const [slot, delivery] of claim.deliveries.entries()) {
    const device = claim.devices.get(delivery.subscriptionId);
    if (!device || delivery.outcome === claim.recorded[slot]?.outcome) continue;
    if (delivery.outcome === "gone") gone.push(device.id);
    if (delivery.outcome === "sent" && device.failureStreak > 0) recovered.push(device.id);
    if (delivery.outcome === "failed" && countsAgainst(core, claim, delivery, device)) {
      (device.failureStreak + 1 >= STREAK_TO_RETIRE ? retired : failed).push(device.id);
    }
  }
  const setStreak = (ids: number[], failureStreak: SQL): Statement[] =>
    ids.length > 0 ? [core.db.update(subscriptions).set({ failureStreak }).where(among(subscriptions.id, ids))] : [];
  return [
    ...deactivate(core, claim.app.id, gone, "gone"),
    ...deactivate(core, claim.app.id, retired, "retired"),
    ...setStreak(recovered, sql`0`),
    ...setStreak(failed, sql`${subscriptions.failureStreak} + 1`),
  ];
}

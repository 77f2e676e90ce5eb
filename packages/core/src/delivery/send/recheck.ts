import { explain, type ReasonCode } from "@shirase/contract/reasons";
import { pushLocale, recipientPreferences, recipientZone } from "../../audience/recipient.ts";
import type { Message } from "../../content/message.ts";
import { type BlockCheck, readBlocks } from "../../features/inbox/access.ts";
import { refreshReminders } from "../../features/reminders/due-reminders.ts";
import type { Core } from "../../platform/core.ts";
import { quietUntil } from "../../platform/local-time.ts";
import { type Delivery, isExhausted, mark } from "../store/deliveries.ts";
import type { Claim, Device } from "./claim.ts";

/** A delivery that is due and still wanted. */
export interface Sendable {
  delivery: Delivery;
  device: Device;
  message: Message;
  locale: string | null;
}

/** Leaves the delivery pending until `notBefore`. If its TTL will not last that long, it is missed now. */
export function defer(delivery: Delivery, notBefore: number, code: ReasonCode, detail: string | null = null): void {
  if (notBefore < delivery.expiresAt) Object.assign(delivery, { notBefore, code, detail });
  else mark(delivery, "missed", "expired", explain(code, detail).reason);
}

function recheckOne(
  claim: Claim,
  delivery: Delivery,
  message: Message | null,
  blocked: BlockCheck,
  now: number,
): Sendable | undefined {
  const { app, notification } = claim;
  const skip = (code: ReasonCode): undefined => void mark(delivery, "skipped", code);
  if (notification.canceledAt !== null || app.deletedAt !== null) return skip("canceled");
  if (app.suspendedAt !== null) return skip("team_suspended");
  if (message === null) return skip("reminder_changed");

  const device = claim.devices.get(delivery.subscriptionId);
  if (!device || device.inactiveReason !== null) return skip("device_inactive");
  if (message.personal && delivery.userId !== null && delivery.userId !== device.userId) return skip("user_changed");
  const block = blocked({ message: delivery.message, userId: device.userId });
  if (block) return skip(block);
  if (delivery.notBefore > now) return undefined;
  if (delivery.expiresAt <= now) return void mark(delivery, "missed", "expired");

  const person = claim.users.get(device.userId);
  const { categories, pausedUntil, quietHours } = recipientPreferences(device, person);
  if (message.category !== undefined && categories?.[message.category] === false) return skip("category_off");
  if (pausedUntil && Date.parse(pausedUntil) > now) return skip("paused");

  const zone = recipientZone(device, person) ?? message.reminder?.timezone ?? app.settings.timezone;
  const quietEnd = quietHours && !message.bypassQuietHours ? quietUntil(quietHours, zone, now) : undefined;
  if (quietEnd !== undefined)
    return quietEnd < delivery.expiresAt ? void defer(delivery, quietEnd, "quiet_hours") : skip("quiet_hours");
  return { delivery, device, message, locale: pushLocale(device, person) };
}

/** Checks each pending delivery against how things stand now. Skips or defers those that must not go out, and gives the rest. */
export async function recheck(core: Core, claim: Claim): Promise<Sendable[]> {
  const pending = claim.deliveries.filter((delivery) => delivery.outcome === "pending" && !isExhausted(delivery));
  const recipients = pending.map(({ message, subscriptionId }) => ({
    message,
    userId: claim.devices.get(subscriptionId)?.userId ?? null,
  }));
  const messages = await refreshReminders(core, claim.messages);
  const blocked = await readBlocks(core, claim.app.id, claim.notification.createdAt, messages, recipients);
  const now = core.now();
  return pending.flatMap(
    (delivery) => recheckOne(claim, delivery, messages[delivery.message] ?? null, blocked, now) ?? [],
  );
}

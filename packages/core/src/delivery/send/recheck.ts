import { pushLocale, recipientPreferences, recipientZone } from "../../audience/recipient.ts";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { type Delivery, isExhausted } from "../store/deliveries.ts";
import { enforce, firstVerdict, loadPolicies, type Policies } from "../store/policy.ts";
import type { Claim, Device } from "./claim.ts";
import type { Recipient } from "./policies.ts";

declare module "../../platform/core.ts" {
  interface Plugins {
    /** The messages as their sources now have them: with any new text, and null where one is withdrawn. */
    refreshMessages(core: Core, messages: Message[]): Promise<(Message | null)[]>;
    sendPolicies: Policies<Recipient, Claim>;
  }
}

/** A delivery that is due and still wanted. */
export interface Sendable {
  claim: Claim;
  delivery: Delivery;
  device: Device;
  message: Message;
  locale: string | null;
}

function toRecipient(claim: Claim, delivery: Delivery, current: Message | null | undefined, now: number): Recipient {
  const { app, notification } = claim;
  const message = current ?? (claim.messages[delivery.message] as Message);
  const device = claim.devices.get(delivery.subscriptionId);
  const user = claim.users.get(device?.userId ?? null);
  const zone = recipientZone(device, user) ?? message.reminder?.timezone ?? app.settings.timezone;
  const preferences = recipientPreferences(device, user);
  return { app, notification, delivery, message, withdrawn: !current, device, preferences, zone, now };
}

/** Runs the policies on each pending delivery. Skips or defers those that must not go out, and gives the rest. It writes nothing. */
export async function recheck(core: Core, claim: Claim): Promise<Sendable[]> {
  const messages = await core.plugins.refreshMessages(core, claim.messages);
  const now = core.now();
  const recipients = claim.deliveries
    .filter((delivery) => delivery.outcome === "pending" && !isExhausted(delivery))
    .map((delivery) => toRecipient(claim, delivery, messages[delivery.message], now));
  const policies = await loadPolicies(core, core.plugins.sendPolicies, claim, recipients);

  return recipients.flatMap((recipient) => {
    const { delivery, device, message } = recipient;
    const verdict = firstVerdict(policies, recipient);
    if (verdict) enforce(delivery, verdict);
    if (verdict || !device) return [];
    return { claim, delivery, device, message, locale: pushLocale(device, claim.users.get(device.userId)) };
  });
}

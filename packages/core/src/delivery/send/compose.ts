import { defaultUrgency } from "../../content/message.ts";
import { privateContent } from "../../content/private-wording.ts";
import type { Core } from "../../platform/core.ts";
import { MINUTE } from "../../platform/time.ts";
import { signReceipt } from "../store/receipt-token.ts";
import type { Push } from "./channel.ts";
import type { Sendable } from "./recheck.ts";

const VARIANT_DIGITS = 4;

/** An id of the same length as the notification's, so that the push is still the size that was checked. */
function variantOf(notificationId: string, variant: number | undefined): string {
  if (variant === undefined) return notificationId;
  return (
    notificationId.slice(0, -VARIANT_DIGITS) + variant.toString(36).padStart(VARIANT_DIGITS, "0").slice(-VARIANT_DIGITS)
  );
}

/** A prompt first attempt carries the TTL as it was given. Anything later carries what is left of it. */
function ttlOf({ delivery, message }: Sendable, now: number): number {
  const left = delivery.expiresAt - now;
  const prompt = !message.recurring && delivery.attempts === 0 && message.ttl * 1000 - left < MINUTE;
  return prompt ? message.ttl : Math.max(1, Math.floor(left / 1000));
}

export async function composePush(core: Core, sendable: Sendable): Promise<Push> {
  const { claim, delivery, device, message, locale } = sendable;
  const { siteUrl, settings } = claim.app;
  // A click is what marks the inbox entry read, so it is reported even where the app does not count clicks.
  const reportClicked = settings.trackClicks || message.inbox;
  const snooze = message.reminder?.snoozable;
  const reports = snooze || reportClicked || settings.trackDisplays;
  return {
    device,
    content: message.private ? privateContent(message.content, settings, locale) : message.content,
    envelope: {
      notificationId: variantOf(claim.notification.id, message.variant),
      siteUrl,
      locale,
      receipt: reports ? await signReceipt(core, claim.batch.id, claim.deliveries.indexOf(delivery)) : undefined,
      reportClicked,
      reportDisplayed: settings.trackDisplays,
      inbox: message.inbox,
      snooze,
      utm: settings.utm
        ? {
            utm_source: settings.utm.source,
            utm_medium: settings.utm.medium,
            utm_campaign: message.campaign,
            utm_content: message.variantName,
          }
        : undefined,
      defaultIcon: settings.defaultIcon,
      defaultBadge: settings.defaultBadge,
    },
    ttl: () => ttlOf(sendable, core.now()),
    urgency: message.urgency ?? (message.reminder && defaultUrgency("users")),
    collapseKey: message.collapseKey,
  };
}

import type { Preferences } from "@shirase/contract/preferences";
import type { App } from "../../apps/app.ts";
import type { Message } from "../../content/message.ts";
import { quietUntil } from "../../platform/local-time.ts";
import type { Delivery } from "../store/deliveries.ts";
import { type Policy, skip } from "../store/policy.ts";
import type { Claim, Device } from "./claim.ts";

/** A pending delivery, and how things stand for it now. */
export interface Recipient {
  app: Pick<App, "deletedAt" | "suspendedAt">;
  notification: Pick<Claim["notification"], "canceledAt">;
  delivery: Delivery;
  message: Message;
  /** Whether the reminder or schedule that the message came from no longer wants it sent. */
  withdrawn: boolean;
  /** Missing once it is erased. */
  device: Device | undefined;
  /** Those in force for the device and its user. */
  preferences: Preferences;
  zone: string;
  now: number;
}

export type SendPolicy = Policy<Recipient>;

export const canceled: Policy<Pick<Recipient, "app" | "notification">> = ({ app, notification }) =>
  notification.canceledAt !== null || app.deletedAt !== null ? skip("canceled") : undefined;

export const suspended: Policy<Pick<Recipient, "app">> = ({ app }) =>
  app.suspendedAt !== null ? skip("team_suspended") : undefined;

export const withdrawn: SendPolicy = (recipient) => (recipient.withdrawn ? skip("reminder_changed") : undefined);

export const deviceInactive: SendPolicy = ({ device }) =>
  device?.inactiveReason === null ? undefined : skip("device_inactive");

export const userChanged: SendPolicy = ({ message, delivery, device }) =>
  message.personal && delivery.userId !== null && delivery.userId !== device?.userId ? skip("user_changed") : undefined;

export const notYetDue: SendPolicy = ({ delivery, now }) =>
  delivery.notBefore > now ? { action: "wait", until: delivery.notBefore } : undefined;

export const expired: SendPolicy = ({ delivery, now }) =>
  delivery.expiresAt <= now ? { action: "miss", code: "expired" } : undefined;

export const categoryOff: SendPolicy = ({ message: { category }, preferences }) =>
  category !== undefined && preferences.categories?.[category] === false ? skip("category_off") : undefined;

export const paused: SendPolicy = ({ preferences: { pausedUntil }, now }) =>
  pausedUntil && Date.parse(pausedUntil) > now ? skip("paused") : undefined;

export const quietHours: SendPolicy = ({ preferences, message, delivery, zone, now }) => {
  if (!preferences.quietHours || message.bypassQuietHours) return undefined;
  const until = quietUntil(preferences.quietHours, zone, now);
  if (until === undefined) return undefined;
  return until < delivery.expiresAt ? { action: "wait", until, code: "quiet_hours" } : skip("quiet_hours");
};

export const WEBHOOK_EVENTS = [
  "notification.done",
  "notification.clicked",
  "subscription.created",
  "subscription.deactivated",
  "dead_letter.created",
  "quota.warning",
] as const;

export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/** Why a delivery stands as it does, in plain words, with the remedy where there is one. */
export const REASONS = {
  queued: { text: "Waiting for its turn" },
  spread: { text: "Waiting for its step of a send that is spread over time" },
  awaiting_winner: { text: "They are outside the test's share, and get its winner later" },
  awaiting_cap: { text: "Waiting a moment, until a frequency cap has room for it" },
  accepted: { text: "The push service accepted it" },
  gone: { text: "The push service says this subscription has ended", fix: "The person has to subscribe again." },
  service_error: {
    text: "The push service had a fault",
    fix: "It is retried three times. After that, replay the dead letter once the service has recovered.",
  },
  timeout: {
    text: "The push service did not answer before the timeout",
    fix: "It is retried three times. After that, replay the dead letter once the service has recovered.",
  },
  network_error: {
    text: "The push service could not be reached",
    fix: "It is retried three times. After that, replay the dead letter once the service has recovered.",
  },
  throttled: {
    text: "The push service is throttling this app",
    fix: "It waits as long as the service asks. Send less often, or give it a longer ttl.",
  },
  paced: { text: "Waiting its turn, to stay under Expo's rate" },
  service_stalled: { text: "Put off, because the push service is not answering other pushes" },
  vapid_refused: {
    text: "The push service refused the app's VAPID key or token",
    fix: "Import the VAPID key that this subscription was made with, and check the VAPID_SUBJECT setting.",
  },
  credentials_refused: {
    text: "Expo or the platform behind it refused the app's credentials",
    fix: "Check the Expo access token in the app's settings, and the FCM and APNs credentials of the Expo project.",
  },
  too_large: {
    text: "The push service refused the payload as too large",
    fix: "Shorten the text or the data. Firefox on Android takes about 2,640 bytes.",
  },
  refused: { text: "The push service refused it" },
  unknown_service: {
    text: "Its endpoint is no longer at an allowed push service",
    fix: "Add its origin to EXTRA_PUSH_ORIGINS.",
  },
  redirected: { text: "The push service answered with a redirect, which is never followed" },
  internal_error: {
    text: "Shirase kept failing while sending it",
    fix: "Find the notification's id in the consumer's logs, mend the cause and replay the dead letter.",
  },
  expired: {
    text: "Its TTL ran out before it could be sent",
    fix: "If it is still worth having late, give a send a longer ttl, and a reminder or schedule more grace.",
  },
  canceled: { text: "The notification was canceled" },
  device_inactive: { text: "The device was no longer subscribed" },
  user_changed: { text: "The device no longer belongs to the user it was meant for" },
  category_off: { text: "The person has turned this category off" },
  paused: { text: "The person has paused notifications" },
  quiet_hours: {
    text: "It fell in the person's quiet hours",
    fix: "It goes out when they end, unless it has expired by then. Choose another time, or set bypassQuietHours.",
  },
  superseded: { text: "A later push with the same tag or collapse key had gone to the device, or was due with it" },
  replaced: { text: "A newer send with the same replaceKey took its place" },
  digested: { text: "It was collected into a digest, which goes out as a notification of its own" },
  frequency_cap: {
    text: "The person had had as many pushes as a frequency cap allows",
    fix: "Change the caps in the app's settings, or set bypassCaps on what must always arrive.",
  },
  resource_revoked: { text: "The user's access to one of its resources was revoked" },
  resource_resolved: { text: "One of its resources was resolved first" },
  reminder_changed: { text: "The reminder or schedule was changed, paused or deleted first" },
  journey_left: { text: "The person had left the journey, or it had been stopped" },
  skipped_by_request: { text: "That day's reminder was skipped on request" },
  unless_matched: { text: "The user matched the reminder's `unless` when it was due" },
  empty_title: {
    text: "Its title came out empty for this person",
    fix: 'Give the title\'s variables a default, as in {{ user.name | default: "Hello" }}.',
  },
  render_failed: {
    text: "Its text could not be rendered for this person",
    fix: "Preview it for this person, and mend the text or their attributes.",
  },
  holdout: { text: "They were drawn for the holdout, which is sent nothing" },
  monthly_limit: { text: "The team's monthly limit of sends was used up", fix: "Move to a larger plan." },
  team_suspended: { text: "The team is suspended", fix: "Contact the operator of this service." },
} as const satisfies Record<string, { text: string; fix?: string }>;

export type ReasonCode = keyof typeof REASONS;

/** A `detail` of `expired`, for which no TTL would have helped. */
export const LOCAL_TIME_PASSED = "local_time_passed";

/** `detail` is the push service's own wording, if it gave any. */
export function explain(code: ReasonCode, detail?: string | null): { reason: string; fix: string | null } {
  if (code === "expired" && detail === LOCAL_TIME_PASSED) {
    return {
      reason: "Its local time had already passed in the person's zone",
      fix: "Choose a local time that is still to come in every zone, or use sendAt.",
    };
  }
  const { text, fix }: { text: string; fix?: string } = REASONS[code];
  return { reason: detail ? `${text}: ${detail}` : text, fix: fix ?? null };
}

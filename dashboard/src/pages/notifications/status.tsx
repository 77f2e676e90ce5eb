import type { Delivery, Notification, NotificationStatus, Outcome } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { Badge, Time, type Tone } from "../../components/page.tsx";
import { capitalize, plural } from "../../format.ts";

export const STATUS_TONES: Record<NotificationStatus, Tone> = {
  scheduled: "warn",
  queued: "info",
  sending: "info",
  done: "good",
  canceled: "neutral",
};

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  sent: "good",
  pending: "info",
  failed: "bad",
  gone: "neutral",
  skipped: "neutral",
  missed: "warn",
};

/** Options for a filter on one of the tables above. */
export function filterOptions(all: string, tones: Record<string, Tone>): Record<string, string> {
  return { "": all, ...Object.fromEntries(Object.keys(tones).map((name) => [name, capitalize(name)])) };
}

const UNTITLED = {
  send: "Notification",
  bulk: "Personal messages",
  reminder: "Reminders",
  schedule: "Scheduled run",
  feed: "Post",
  journey: "Journey step",
};

export function titleOf({ title, kind }: Pick<Notification, "title" | "kind">): string {
  return title ?? UNTITLED[kind];
}

export function isUnderWay({ status, counts }: Notification): boolean {
  return status === "queued" || status === "sending" || (status === "canceled" && counts.pending > 0);
}

/** The cancel came while the last pushes were on their way. A schedule's run keeps no count of whom it spared. */
function stoppedNothing({ status, kind, counts }: Notification): boolean {
  return status === "canceled" && kind !== "schedule" && counts.sent > 0 && counts.pending + counts.skipped === 0;
}

export function StatusBadge(notification: Notification): ReactNode {
  const { status } = notification;
  if (stoppedNothing(notification)) return <Badge tone="warn">Too late to cancel</Badge>;
  return <Badge tone={STATUS_TONES[status]}>{capitalize(status)}</Badge>;
}

export function OutcomeBadge({ outcome, clicked, displayed }: Delivery): ReactNode {
  return <Badge tone={OUTCOME_TONES[outcome]}>{clicked ? "Clicked" : displayed ? "Shown" : capitalize(outcome)}</Badge>;
}

/** What became of a delivery, in plain words, and what to do about it. */
export function Fate({ outcome, reason, fix, httpStatus, attempts, nextAttemptAt }: Delivery): ReactNode {
  const details = [
    outcome !== "sent" && httpStatus && `HTTP ${httpStatus}`,
    attempts > 1 && plural(attempts, "attempt"),
  ];
  const detail = details.filter(Boolean).join(", ");
  return (
    <>
      {reason} {detail && <span className="muted">({detail})</span>}
      {nextAttemptAt && (
        <small>
          Next attempt due <Time at={nextAttemptAt} />
        </small>
      )}
      {fix && <small>{fix}</small>}
    </>
  );
}

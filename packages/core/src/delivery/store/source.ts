import type { ReasonCode } from "@shirase/contract/reasons";
import type { Audience } from "../../audience/audience.ts";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";

interface Sent {
  /** The id of the key or member that asked for it. Its prefix tells which, and all else is looked up on reading. */
  by?: string;
}

export function senderOf({ actor }: Core): Sent {
  return "id" in actor ? { by: actor.id } : {};
}

/** One message for an audience. */
export interface AudienceSource extends Sent {
  kind: "audience";
  audience: Audience;
  /** Leaves out those who subscribed after it was accepted. Scheduled sends have none. */
  maxSubscriptionId?: number;
  /** Set where it goes out at this wall-clock time in each recipient's zone. */
  localTime?: string;
  /** Set for a schedule's day: zones whose time came before this are passed by. */
  since?: number;
  /** Notifications that carried the same day before its schedule was changed. Their devices are left out. */
  earlierRuns?: string[];
}

/** A message for each user, in the order of their times. */
export interface PersonalSource extends Sent {
  kind: "personal";
  sends: { userId: string; at: number; message: Message }[];
}

/** One step's message, for the runs that have come to it. It names nobody, so erasing need not look here. */
export interface JourneySource {
  kind: "journey";
  journeyId: number;
  label: string;
  version: number;
  step: string;
  test?: true;
  runs: number[];
  message: Message;
}

/** Where the planner finds a notification's recipients. `reminders` are those due at its `startAt`. */
export type Source = AudienceSource | PersonalSource | JourneySource | { kind: "reminders" };

export interface Target {
  userId: string | null;
  /** Null for a user who is there for the inbox entry alone. */
  subscriptionId: number | null;
  /** Its index among the page's messages. */
  message: number;
  /** When its TTL starts. */
  startAt: number;
  /** Set where it is only to be logged, as skipped for this reason. */
  skip?: ReasonCode;
  /** Set where `startAt` may be still to come, to the reason that its delivery gives until then. */
  waits?: ReasonCode;
}

export interface SourcePage {
  targets: Target[];
  messages: Message[];
  /** Committed together with the page. */
  writes: Statement[];
  /** Null after the last page. */
  next: { cursor: unknown; dueAt: number } | null;
}

/** Recipients read at once. Higher, and concurrent broadcasts take longer turns; lower, and each push costs more writes. */
export const PAGE_SIZE = 2000;

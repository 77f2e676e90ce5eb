/** `surge` and `backlog` take what is past a team's share of `direct` and `bulk`: see `shares.ts`. */
export const QUEUE_NAMES = [
  "direct",
  "surge",
  "bulk",
  "backlog",
  "reminders",
  "events",
  "webhooks",
  "cron",
  "dead",
] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** A wake-up call. D1 holds the work itself, so losing, repeating or delaying one changes nothing. */
export type Wake =
  | { kind: "plan"; id: string }
  /** `more` are further small batches of the same app, which are sent under one claim. */
  | { kind: "send"; id: number; more?: number[] }
  | { kind: "bury"; id: number }
  | { kind: "journey"; id: number }
  | { kind: "digest"; id: string }
  | { kind: "feed"; id: number }
  | { kind: "webhook"; id: string };

export interface ReceiptMessage {
  kind: "receipt";
  batchId: number;
  slot: number;
  event: "displayed" | "clicked" | "snoozed";
  /** When it was reported. The first release left it out. */
  at?: number;
  action?: string;
}

/** Runs cron's duties for one database. */
export interface CronMessage {
  kind: "cron";
  database: number;
  /** Set for a further round of one duty. It is dropped at `until`, when the next minute's cron has taken over. */
  duty?: string;
  round?: number;
  until?: number;
}

/** Takes the move to this database one slice further. */
export interface MoveMessage {
  kind: "move";
  database: number;
}

/** Checks, long after cron sent it, that cron still runs. */
export interface WatchdogMessage {
  kind: "watchdog";
}

/** Shows that its queue works or, with `database`, has the consumer try that database. */
export interface ProbeMessage {
  kind: "probe";
  probe: string;
  queue: QueueName;
  sentAt: number;
  database?: number;
}

/** A message names its team, and the database that the team was in. One from the first release names neither. */
export type TeamMessage = (Wake | ReceiptMessage) & Partial<TeamLocation>;

export type QueueMessage = TeamMessage | CronMessage | MoveMessage | WatchdogMessage | ProbeMessage;

export interface TeamLocation {
  /** Its number. */
  team: number;
  database: number;
}

import { setTimeout } from "node:timers/promises";
import { formatValue } from "@shirase/contract/report-words";
import type { Counts, Notification, NotificationDetail, Shirase, TraceItem } from "@shirase/sdk";
import type { Command } from "commander";
import { EXIT } from "./exit.ts";
import { experimentRows } from "./experiment-results.ts";
import { wholeNumber } from "./flags.ts";
import { aligned, counted, note, show, time } from "./output.ts";

export interface WaitFlags {
  json?: boolean;
  wait?: boolean;
  timeout: number;
}

const OUTCOMES = ["sent", "pending", "failed", "gone", "skipped", "missed"] as const;
const LONGEST_POLL_MS = 2000;

export function withWait(made: Command): Command {
  return made
    .option("--wait", "show progress until every device has an outcome")
    .option("--timeout <seconds>", "how long to wait", wholeNumber, 300);
}

export function tally(counts: Counts): string {
  const some = OUTCOMES.filter((outcome) => counts[outcome] > 0);
  return some.map((outcome) => `${counts[outcome].toLocaleString("en")} ${outcome}`).join(", ") || "no devices";
}

/** Each reason once, with its remedy. */
export function explained(deliveries: Pick<TraceItem, "outcome" | "code" | "reason" | "fix">[]): string[] {
  const distinct = new Map(deliveries.map((delivery) => [`${delivery.outcome} ${delivery.code}`, delivery]));
  return [...distinct.values()].flatMap(({ outcome, reason, fix }) => [
    `${outcome}: ${reason}`,
    ...(fix ? [`  ${fix}`] : []),
  ]);
}

/** Shows where a notification stands or, with `--wait`, how it ends. Only an awaited outcome sets the exit code. */
export async function report(client: Shirase, id: string, flags: WaitFlags, warnings?: string[]): Promise<void> {
  const notification = await (flags.wait ? follow(client, id, flags.timeout) : client.notifications.get(id));
  const unsent = OUTCOMES.filter((outcome) => outcome !== "sent" && notification.counts[outcome] > 0);
  const samples = flags.json
    ? []
    : await Promise.all(unsent.map((outcome) => client.notifications.deliveries(id, { outcome, limit: 100 })));
  const reasons = explained(samples.flatMap((page) => page.data));
  show(flags, { ...notification, warnings }, () => [
    ...describe(notification),
    ...(reasons.length > 0 ? ["", ...reasons] : []),
  ]);

  const fault = flags.wait ? faultOf(notification) : undefined;
  if (fault) {
    note(fault.message);
    process.exitCode = fault.code;
  }
}

function hasEnded({ status, counts }: Notification): boolean {
  return status === "done" || (status === "canceled" && counts.pending === 0);
}

async function follow(client: Shirase, id: string, seconds: number): Promise<NotificationDetail> {
  const deadline = Date.now() + seconds * 1000;
  const redraw = process.stderr.isTTY;
  let shown = "";
  try {
    for (let pause = 100; ; pause = Math.min(pause * 1.3, LONGEST_POLL_MS)) {
      const notification = await client.notifications.get(id);
      if (hasEnded(notification) || Date.now() >= deadline) return notification;
      const { status, counts } = notification;
      const line = counts.targeted > 0 ? `${status}: ${tally(counts)}` : status;
      if (redraw) process.stderr.write(`\r\x1b[K${line}`);
      else if (line !== shown) note(line);
      shown = line;
      await setTimeout(Math.min(pause, deadline - Date.now()));
    }
  } finally {
    if (redraw) process.stderr.write("\r\x1b[K");
  }
}

/** A few devices that are gone or have opted out are part of any large send, so they alone are no fault. */
function faultOf(notification: NotificationDetail): { code: number; message: string } | undefined {
  const { id, status, counts, inbox } = notification;
  const bad = (message: string) => ({ code: EXIT.badOutcome, message });
  if (!hasEnded(notification)) {
    return { code: EXIT.unfinished, message: `It is still ${status}, and goes on. See: shirase status ${id} --wait` };
  }
  if (status === "canceled") return bad("It was canceled.");
  if (counts.failed + counts.missed > 0) {
    return bad(`It did not reach ${counted(counts.failed + counts.missed, "device")}.`);
  }
  // It has arrived once it is in a digest, whose own push comes later.
  if (notification.payload?.digest && !notification.collected && counts.skipped > 0) return undefined;
  return counts.sent + inbox.stored === 0 ? bad("It reached nobody.") : undefined;
}

function describe(notification: NotificationDetail): string[] {
  const { id, title, audience, status, counts, inbox, buttons, conversions, ...times } = notification;
  const rows = [
    ["Notification", id],
    ["Title", title],
    ["To", audience],
    ["Sent by", notification.sentBy?.id ?? null],
    ["Due", time(times.sendAt) ?? (times.localTime && `${times.localTime} in each recipient's zone`)],
    ["Status", status],
    ["Outcome", counts.targeted > 0 || status === "done" ? tally(counts) : null],
    ["Receipts", counts.displayed + counts.clicked ? `${counts.displayed} displayed, ${counts.clicked} clicked` : null],
    ["Buttons", buttons?.map(({ action, clicked }) => `${action} ${clicked}`).join(", ") || null],
    [
      "Conversions",
      conversions?.count ? [conversions.count, formatValue(conversions.value)].filter(Boolean).join(" for ") : null,
    ],
    ["Inbox", inbox.stored + inbox.overLimit ? `${inbox.stored} stored, ${inbox.overLimit} over the limit` : null],
    ...experimentRows(notification),
  ];
  return aligned(rows.filter(([, value]) => value !== null));
}

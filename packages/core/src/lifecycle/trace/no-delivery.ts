import { explain, type ReasonCode } from "@shirase/contract/reasons";
import { TRACE_REASONS, type TraceItem, type TraceReason } from "@shirase/contract/trace";
import type { App } from "../../apps/app.ts";
import type { Audience } from "../../audience/audience.ts";
import { inboxLocale, pushLocale, recipientZone } from "../../audience/recipient.ts";
import type { SubscriptionRow } from "../../audience/schema.ts";
import { instantOf } from "../../platform/local-time.ts";
import { INACTIVE } from "./obstacles.ts";
import type { MessageFacts, Send } from "./sends.ts";
import type { Subject } from "./subject.ts";
import type { UnmetConditions } from "./unmet-conditions.ts";

export type Verdict = Pick<TraceItem, "outcome" | "code" | "reason" | "fix" | "inferred">;

/** A message that is addressed to the subject, or to an audience, and has no delivery for them. */
export interface Case {
  app: App;
  subject: Subject;
  send: Send;
  message: MessageFacts;
  now: number;
  /** When another notification gave them its event. */
  eventAt: number | undefined;
  inEarlierRun: boolean;
  unmet: UnmetConditions;
}

/** Null stands for a user with no device. */
type Device = SubscriptionRow | null;

function traced(code: TraceReason, inferred = false): Verdict {
  const { text, fix = null }: { text: string; fix?: string | null } = TRACE_REASONS[code];
  return { outcome: code === "scheduled" ? code : "no_push", code, reason: text, fix, inferred };
}

function asDelivery(outcome: Verdict["outcome"], code: ReasonCode, detail?: string): Verdict {
  return { outcome, code, ...explain(code, detail), inferred: false };
}

export function dueFor(
  { app, subject, send, message }: Omit<Case, "eventAt" | "inEarlierRun" | "unmet">,
  device: Device,
): number {
  const localTime = send.source?.localTime;
  if (localTime) return instantOf(localTime, recipientZone(device, subject.user) ?? app.settings.timezone);
  return message.at ?? send.startAt;
}

function hasLabels(audience: Audience, { user }: Subject, device: Device): boolean {
  if (audience.kind === "topics") return audience.topics.some((topic) => device?.topics.includes(topic));
  if (audience.kind !== "tags") return true;
  const has = (tag: string): boolean => Boolean(device?.tags.includes(tag) || user?.tags.includes(tag));
  return (audience.all?.every(has) ?? true) && (audience.any?.some(has) ?? true) && !audience.none?.some(has);
}

/** The planner's conditions (`audience/conditions.ts`), put to how things are now. */
function leftOutBy({ subject, send, message, unmet }: Case, device: Device): Verdict | undefined {
  const audience = send.source?.audience;
  if (!audience) return undefined;
  if (!hasLabels(audience, subject, device)) return traced("not_in_audience", true);
  const condition = unmet(send, device?.id ?? null);
  if (condition) return { ...traced("not_in_audience", true), reason: `They do not meet its condition: ${condition}` };
  const locale = (message.inbox || !device ? inboxLocale : pushLocale)(device, subject.user);
  const reads = audience.onlyLocales?.some((wanted) => `${locale ?? ""}-`.startsWith(`${wanted}-`));
  return reads === false ? traced("other_language", true) : undefined;
}

/** Whether every active device of an addressed user gets a delivery, so that having none proves that they had none. */
function takesEveryDevice({ kind, source }: Send): boolean {
  if (!source) return kind === "bulk" || kind === "journey";
  const { audience, localTime } = source;
  const narrowed = audience.and || audience.onlyLocales || audience.exceptErased?.length || localTime;
  return ["everyone", "users"].includes(audience.kind) && !narrowed;
}

function whileOpen(facts: Case, at: number): Verdict | undefined {
  const { send, now } = facts;
  if (send.dueAt === null || send.canceledAt !== null) return undefined;
  if (at > now) return traced("scheduled");
  return send.dueAt <= now ? asDelivery("pending", "queued") : undefined;
}

const stopCode = ({ stopped }: MessageFacts): ReasonCode => (stopped ? "reminder_changed" : "canceled");

/** Set if it was ended before their time. A changed schedule closes its run without canceling it. */
function whyStopped({ send, message, now }: Case, at: number): ReasonCode | undefined {
  if (send.canceledAt !== null) return send.canceledAt <= at ? stopCode(message) : undefined;
  const closed = send.kind === "schedule" && send.dueAt === null && at > (send.finishedAt ?? now);
  return closed ? "reminder_changed" : undefined;
}

/** The planner's reasons for leaving out one device, as far as they can be told afterwards. */
function judge(facts: Case, device: Device): Verdict {
  const { subject, send, message, eventAt, now } = facts;
  const at = dueFor(facts, device);
  if (at <= (send.source?.since ?? 0)) return traced("time_passed");
  const sentAt = Math.min(Math.max(at, send.startAt), send.finishedAt ?? Number.POSITIVE_INFINITY);
  const open = whileOpen(facts, at);
  const maxId = send.source?.maxSubscriptionId;
  if (device && (maxId === undefined ? !open && device.createdAt > sentAt : device.id > maxId))
    return traced("subscribed_later");

  const leftOut = leftOutBy(facts, device);
  // A device that has left took its own tags, topics and language with it.
  if (leftOut && (device || open)) return leftOut;
  if (eventAt !== undefined && eventAt <= (send.finishedAt ?? now)) return traced("event_repeated");
  if (facts.inEarlierRun) return traced("earlier_run");

  const stopped = whyStopped(facts, at);
  if (stopped) return asDelivery("no_push", stopped);
  if (open) return open;

  if (device?.inactiveReason) {
    const { text, fix } = INACTIVE[device.inactiveReason];
    return { ...asDelivery("no_push", "device_inactive", text), fix, inferred: device.updatedAt > sentAt };
  }
  // A schedule's run that is canceled plans nobody further, even if their time had come.
  if (device && send.kind === "schedule" && send.canceledAt !== null) return asDelivery("no_push", stopCode(message));
  const proven = subject.kind === "user" && takesEveryDevice(send);
  return device && !proven ? traced("changed_since", true) : traced("no_device", !proven);
}

/** Of a user's devices, the one that came nearest to getting it speaks for them. */
const NEAREST_FIRST: Verdict["code"][] = [
  "queued",
  "scheduled",
  "event_repeated",
  "earlier_run",
  "canceled",
  "reminder_changed",
  "time_passed",
  "changed_since",
  "no_device",
  "not_in_audience",
  "other_language",
  "device_inactive",
  "subscribed_later",
];

/** True too if the send has no `subscriptionIds`. */
export function isAmongIds({ source }: Send, deviceId: number): boolean {
  const audience = source?.audience;
  const ids = audience?.kind === "subscriptions" ? audience.subscriptionIds : audience?.and?.subscriptionIds;
  return ids?.includes(`sub_${deviceId}`) ?? true;
}

const ABOUT_DEVICES: Verdict["code"][] = ["changed_since", "no_device", "device_inactive", "subscribed_later"];

export function whyNoDelivery(facts: Case): Verdict {
  const { subject, send } = facts;
  if (send.exceptsUser) return traced("excepted");
  const byEndpoint = send.source?.audience.kind === "endpoints";
  const devices = subject.devices.filter(
    ({ id, endpoint }) => (!byEndpoint || send.endpoints.includes(endpoint)) && isAmongIds(send, id),
  );
  const rank = ({ code }: Verdict): number => NEAREST_FIRST.indexOf(code);
  const [nearest = judge(facts, null)] = devices
    .map((device) => judge(facts, device))
    .sort((a, b) => rank(a) - rank(b));
  return facts.message.push === 0 && ABOUT_DEVICES.includes(nearest.code) ? traced("not_pushed") : nearest;
}

export const REPEATED: Verdict = traced("event_repeated");

export function notAddressed({ devices }: Subject, { finishedAt }: Send): Verdict {
  const verdict = traced("not_addressed");
  const late = finishedAt !== null && devices.length > 0 && devices.every(({ createdAt }) => createdAt > finishedAt);
  return late ? { ...verdict, reason: `${verdict.reason}, and they subscribed after it was sent` } : verdict;
}

import type { Delivery, Outcome } from "@shirase/contract/notifications";
import type { TraceItem } from "@shirase/contract/trace";
import { and, eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { eventKeys } from "../../audience/schema.ts";
import { type DeviceDelivery, deliveriesOn } from "../../delivery/log/delivery-log.ts";
import { userRecipient } from "../../delivery/store/recipient-index.ts";
import { contentIdOf } from "../../features/inbox/plan-entries.ts";
import { inboxEntries } from "../../features/inbox/schema.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { placementOf } from "./experiments.ts";
import { dueFor, isAmongIds, notAddressed, REPEATED, type Verdict, whyNoDelivery } from "./no-delivery.ts";
import { isDueAt } from "./reminders.ts";
import { type Restrained, readRestrained } from "./restrained.ts";
import type { MessageFacts, Send } from "./sends.ts";
import type { Subject } from "./subject.ts";
import { readUnmetConditions, type UnmetConditions } from "./unmet-conditions.ts";

/** What is on record for the subject about some notifications. */
interface Records {
  deliveries: Map<string, DeviceDelivery[]>;
  events: Map<string, { notificationId: string; createdAt: number }>;
  /** The content ids of their inbox entries. */
  entries: Set<string>;
  unmet: UnmetConditions;
  restrained: Restrained;
}

const FURTHEST_FIRST: Outcome[] = ["sent", "pending", "failed", "missed", "skipped", "gone"];
const UNTITLED: MessageFacts = { key: 0, title: null };

async function readRecords(core: Core, app: App, subject: Subject, sends: Send[]): Promise<Records> {
  const { userId, deviceIds } = subject;
  const recipient = userId === null ? `device:${deviceIds[0]}` : userRecipient(userId);
  const keys = sends.flatMap(({ messages }) => messages.flatMap(({ eventKey }) => eventKey ?? []));
  const contentIds = sends.flatMap((send) =>
    send.messages.flatMap((message) =>
      message.inbox ? contentIdOf(send.id, placementOf(send, subject, message)) : [],
    ),
  );
  // A minute's reminders each have a message of their own, and an entry if they asked for one at the time.
  for (const send of sends.filter(({ kind }) => kind === "reminder"))
    contentIds.push(...subject.reminders.map(({ id }) => contentIdOf(send.id, { position: id })));
  const ids = sends.flatMap(({ id, source }) => [id, ...(source?.earlierRuns ?? [])]);
  const [deliveries, events, entries] = await Promise.all([
    deliveriesOn(core, ids, deviceIds),
    core.db
      .select()
      .from(eventKeys)
      .where(and(eq(eventKeys.appId, app.id), eq(eventKeys.recipient, recipient), among(eventKeys.eventKey, keys))),
    core.db
      .select({ contentId: inboxEntries.contentId })
      .from(inboxEntries)
      .where(and(among(inboxEntries.contentId, contentIds), sql`${inboxEntries.userId} = ${userId}`)),
  ]);
  return {
    restrained: await readRestrained(core, app, userId, sends),
    unmet: await readUnmetConditions(core, app, subject, sends),
    deliveries: Map.groupBy(deliveries, ({ notificationId }) => notificationId),
    events: new Map(events.map((event) => [event.eventKey, event])),
    entries: new Set(entries.map(({ contentId }) => contentId)),
  };
}

/** A user's trace has what was meant for them, and what their present devices got while nobody was logged in. */
function isTheirs({ kind, userId, devices }: Subject, { delivery }: DeviceDelivery): boolean {
  if (kind === "device" || delivery.userId === userId) return true;
  return delivery.userId === null && devices.some(({ id }) => `sub_${id}` === delivery.subscriptionId);
}

function addressedMessages(subject: Subject, send: Send, deliveries: DeviceDelivery[]): MessageFacts[] {
  if (send.kind === "reminder") {
    const due = subject.reminders.filter((reminder) => isDueAt(reminder, send.startAt));
    return due.map(({ id, title }) => ({ key: id, title }));
  }
  const kind = send.source?.audience.kind;
  if (kind === "users" && !send.namesUser) return [];
  // No device has the id 0, so it stands for a user who has none.
  if (![0, ...subject.devices.map(({ id }) => id)].some((id) => isAmongIds(send, id))) return [];
  // With a delivery that is not theirs, the endpoint was someone else's at the time.
  if (kind === "endpoints" && (send.endpoints.length === 0 || deliveries.length > 0)) return [];
  return send.messages;
}

function ofDeliveries(deliveries: Delivery[]): Verdict | undefined {
  const rank = ({ outcome }: Delivery): number => FURTHEST_FIRST.indexOf(outcome);
  const [best] = deliveries.toSorted((a, b) => rank(a) - rank(b));
  return best && { outcome: best.outcome, code: best.code, reason: best.reason, fix: best.fix, inferred: false };
}

function itemsOf(app: App, subject: Subject, send: Send, records: Records, now: number): TraceItem[] {
  const { id, kind, audience } = send;
  const all = records.deliveries.get(id) ?? [];
  const theirs = all.filter((found) => isTheirs(subject, found));
  const inEarlierRun = (send.source?.earlierRuns ?? []).some((run) => records.deliveries.has(run));

  function item(message: MessageFacts, verdict?: Verdict): TraceItem {
    const facts = { app, subject, send, message, now };
    const deliveries = theirs.flatMap(({ key, delivery }) => (key === message.key ? delivery : []));
    const event = records.events.get(message.eventKey ?? "");
    const eventAt = event?.notificationId === id ? undefined : event?.createdAt;
    const placement = placementOf(send, subject, message);
    const inbox = records.entries.has(contentIdOf(id, placement));
    const found =
      verdict ??
      ofDeliveries(deliveries) ??
      placement.explain(
        records.restrained(send, message, whyNoDelivery({ ...facts, eventAt, inEarlierRun, unmet: records.unmet })),
      );
    const outcome = inbox && found.outcome === "no_push" ? "inbox_only" : found.outcome;
    const sendAt = iso(dueFor(facts, subject.devices[0] ?? null));
    const { title } = deliveries.length > 0 ? message : placement;
    return { notificationId: id, kind, title, audience, sendAt, ...found, outcome, inbox, deliveries };
  }

  const messages = new Map(addressedMessages(subject, send, all).map((message) => [message.key, message]));
  for (const { key, title } of theirs)
    messages.set(key, { ...send.messages.find((message) => message.key === key), key, title });
  if (messages.size > 0) return [...messages.values()].sort((a, b) => a.key - b.key).map((message) => item(message));
  // A bulk drops a repeated event's message at acceptance, and keeps only the name.
  return [item(UNTITLED, kind === "bulk" && send.indexed ? REPEATED : notAddressed(subject, send))];
}

/** For each send in turn, an item for each message that concerns the subject, or one that says that none does. */
export async function explainSends(core: Core, app: App, subject: Subject, sends: Send[]): Promise<TraceItem[]> {
  if (sends.length === 0) return [];
  const records = await readRecords(core, app, subject, sends);
  return sends.flatMap((send) => itemsOf(app, subject, send, records, core.now()));
}

import type { Accepted, Payload } from "@shirase/contract/notify";
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { App } from "../apps/app.ts";
import type { Amounts } from "../apps/usage.ts";
import { charge } from "../apps/usage.ts";
import { type Audience, describeAudience } from "../audience/audience.ts";
import { ensureNotErased } from "../audience/erased.ts";
import { subscriptions } from "../audience/schema.ts";
import { dividesAudience } from "../content/experiment.ts";
import type { Message } from "../content/message.ts";
import { checkMessage, toMessage } from "../content/message.ts";
import { findTemplates, withTemplate } from "../content/resolve.ts";
import { commit, ensure, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { gatherer } from "../platform/gather.ts";
import { newId } from "../platform/ids.ts";
import { insertAll, rowsOf } from "../platform/sql.ts";
import { utcMonth } from "../platform/time.ts";
import type { Repeatable } from "./accept/accept.ts";
import { accept, hashRequest, usedKeys } from "./accept/accept.ts";
import { draftSend, MAX_SUBSCRIPTION_ID, usageColumns } from "./accept/drafts.ts";
import { erasedKey } from "./accept/erased-keys.ts";
import type { Planning } from "./plan/decide.ts";
import { decide } from "./plan/decide.ts";
import type { PlannedPage } from "./store/batches.ts";
import { DIRECT_DEVICES, insertSmallBatches } from "./store/batches.ts";
import { notifications } from "./store/schema.ts";
import { senderOf } from "./store/source.ts";

/** A send to a few named users or endpoints, with nothing that needs a query of its own. */
interface SingleSend {
  audience: Extract<Audience, { kind: "users" | "endpoints" }>;
  message: Message;
  warnings: string[];
  key: string | undefined;
  requestHash: string | null;
}

interface NamedDevice {
  id: number;
  userId: string | null;
  /** The user id or the endpoint that it was found by. */
  name: string;
}

interface Facts {
  devices: Record<SingleSend["audience"]["kind"], Map<string, NamedDevice[]>>;
  usedKeys: Set<string>;
  used: Amounts;
  maxSubscriptionId: number;
}

type Planned = PlannedPage & {
  notification: Planning["notification"] & typeof notifications.$inferInsert;
  accepted: Accepted;
};

/** With `MAX_MESSAGE_CHARACTERS`, their rows fit one bound parameter. */
const MAX_GATHERED = 40;
const MAX_MESSAGE_CHARACTERS = 8000;

const together = gatherer<SingleSend, Accepted | null>({ maxItems: MAX_GATHERED, lingerMs: 40 });

const namesOf = ({ audience }: SingleSend): string[] =>
  audience.kind === "users" ? audience.userIds : audience.endpoints;

async function readFacts(core: Core, app: App, sends: SingleSend[], month: string): Promise<Facts> {
  const devicesBy = (kind: SingleSend["audience"]["kind"], column: SQLiteColumn): SQL<NamedDevice>[] => {
    const names = [...new Set(sends.flatMap((send) => (send.audience.kind === kind ? namesOf(send) : [])))];
    if (names.length === 0) return [];
    // One device more than a single send may have is enough to tell that it has too many.
    return [
      sql`SELECT ${subscriptions.id}, ${subscriptions.userId}, named.value AS name FROM ${rowsOf(names)} AS named
      CROSS JOIN ${subscriptions} ON ${subscriptions.id} IN (SELECT ${subscriptions.id} FROM ${subscriptions}
        WHERE ${subscriptions.appId} = ${app.id} AND ${column} = named.value AND +${subscriptions.inactiveReason} IS NULL
        LIMIT ${DIRECT_DEVICES + 1})`,
    ];
  };
  const [users, endpoints] = [devicesBy("users", subscriptions.userId), devicesBy("endpoints", subscriptions.endpoint)];
  const keys = sends.flatMap(({ key }) => key ?? []);
  const erasedKeys = await Promise.all(keys.map(erasedKey));
  const taken = keys.length > 0 ? [usedKeys(app, [...keys, ...erasedKeys])] : [];
  const totals = sql<
    Amounts & { maxSubscriptionId: number }
  >`SELECT ${usageColumns(app, month)}, ${MAX_SUBSCRIPTION_ID} AS maxSubscriptionId`;

  const { rows } = await transact(core, [...users, ...endpoints, ...taken, totals]);
  const byName = (queries: SQL<NamedDevice>[]): Map<string, NamedDevice[]> =>
    Map.groupBy(queries.flatMap(rows), ({ name }) => name);
  const stored = new Set(taken.flatMap(rows).map(({ key }) => key));
  const [{ maxSubscriptionId, ...used }] = rows(totals) as [Amounts & { maxSubscriptionId: number }];
  return {
    devices: { users: byName(users), endpoints: byName(endpoints) },
    usedKeys: new Set(keys.filter((key, index) => stored.has(key) || stored.has(erasedKeys[index] as string))),
    used,
    maxSubscriptionId,
  };
}

/** Runs the planner's own policies, and takes the send from `facts`. Null for one that has to go the general way. */
async function planSend(core: Core, app: App, send: SingleSend, facts: Facts, now: number): Promise<Planned | null> {
  const { audience, message, warnings, key, requestHash } = send;
  const found = namesOf(send).map((name) => facts.devices[audience.kind].get(name) ?? []);
  const targets = found.flat().map(({ id, userId }) => ({ userId, subscriptionId: id, message: 0, startAt: now }));
  const unusual = found.some((own) => own.length === 0) || targets.length > DIRECT_DEVICES;
  if (unusual || (key !== undefined && facts.usedKeys.has(key))) return null;

  const [id, month] = [newId("ntf", now), utcMonth(now)];
  const accepted: Accepted = { id, status: "queued", queued: targets.length, ...(warnings.length > 0 && { warnings }) };
  const notification: Planned["notification"] = {
    ...{
      id,
      appId: app.id,
      teamId: app.teamId,
      kind: "send",
      queue: "direct",
      audience: describeAudience(audience),
      message,
    },
    ...{ startAt: now, createdAt: now, firedAt: now, month, expected: targets.length, planned: targets.length },
    ...{ occurrence: null, canceledAt: null, sendCredit: 0, entryCredit: 0, entries: 0 },
    ...{ idempotencyKey: key ?? null, requestHash, answer: key === undefined ? null : accepted },
    source: { kind: "audience", audience, maxSubscriptionId: facts.maxSubscriptionId, ...senderOf(core) },
  };
  const page = { targets, messages: [message], writes: [], next: null };
  const { deliveries } = await decide(core, { notification, app, month, used: facts.used }, page);
  if (deliveries.some(({ outcome }) => outcome !== "pending")) return null;

  facts.used.sends += deliveries.length;
  if (key !== undefined) facts.usedKeys.add(key);
  return { notification, messages: page.messages, deliveries, accepted };
}

/** One read and one transaction for all of them. */
async function acceptTogether(core: Core, app: App, sends: SingleSend[]): Promise<(Accepted | null)[]> {
  const now = core.now();
  const facts = await readFacts(core, app, sends, utcMonth(now));
  const plans: (Planned | null)[] = [];
  for (const send of sends) plans.push(await planSend(core, app, send, facts, now));
  const planned = plans.filter((plan) => plan !== null);
  if (planned.length === 0) return plans.map(() => null);

  const keys = planned.flatMap(({ notification }) => notification.idempotencyKey ?? []);
  const deliveries = planned.flatMap((plan) => plan.deliveries);
  const { ok } = await commit(core, [
    ...(keys.length > 0 ? [ensure("idempotencyKeyFree", sql`NOT EXISTS (${usedKeys(app, keys)})`)] : []),
    ...ensureNotErased(core, app.id, deliveries),
    ...charge(app, utcMonth(now), { sends: deliveries.length, inboxEntries: 0 }),
    insertAll(
      notifications,
      planned.map(({ notification }) => notification),
    ),
    ...(await insertSmallBatches(core, app.id, planned)),
  ]);
  return plans.map((plan) => (ok && plan ? plan.accepted : null));
}

function isSingle(payload: Payload, audience: Audience): audience is SingleSend["audience"] {
  const named =
    audience.kind === "users" ? audience.userIds : audience.kind === "endpoints" ? audience.endpoints : undefined;
  if (!named || named.length > DIRECT_DEVICES || audience.and || audience.exceptUserIds || audience.onlyLocales)
    return false;
  const { sendAt, localTime, inbox, eventKey, resources, delay, replaceKey, digest } = payload;
  return (
    !(sendAt || localTime || inbox || eventKey || resources?.length || delay || replaceKey || digest) &&
    !dividesAudience(payload) &&
    JSON.stringify([payload, named]).length <= MAX_MESSAGE_CHARACTERS
  );
}

/**
 * Accepts a send. The commonest kind, now and to someone's few devices, is also planned here, together with others of the
 * same key that arrive with it. Whatever is out of the ordinary, such as a repeat or a full quota, goes the general way.
 */
export async function acceptSend(
  core: Core,
  app: App,
  repeatable: Repeatable,
  own: Payload,
  audience: Audience,
  path = "",
): Promise<Accepted> {
  const templates = await findTemplates(core, app, [own]);
  // A repeat gets its first response even if the template has been deleted since.
  if (own.template !== undefined && templates.size === 0)
    return accept(core, app, repeatable, () =>
      draftSend(core, app, withTemplate(own, templates, path), audience, path),
    );
  const payload = withTemplate(own, templates, path);
  if (isSingle(payload, audience)) {
    const message = toMessage(payload, audience.kind, true);
    const send = {
      audience,
      message,
      warnings: checkMessage(message, app, path),
      key: repeatable.key,
      requestHash: await hashRequest(repeatable),
    };
    const accepted = await together(core, JSON.stringify([app.id, core.actor]), send, (sends) =>
      acceptTogether(core, app, sends),
    );
    if (accepted) return accepted;
  }
  return accept(core, app, repeatable, () => draftSend(core, app, payload, audience, path));
}

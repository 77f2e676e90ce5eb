import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { NotifyBulk, Timing, WholePayload } from "@shirase/contract/notify";
import { type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { type Amounts, usedBy } from "../../apps/usage.ts";
import { type Audience, counted, describeAudience, isPersonal } from "../../audience/audience.ts";
import { countDevices, countUsers } from "../../audience/count.ts";
import { recipientZoneSql } from "../../audience/recipient.ts";
import { eventKeys, subscriptions, users } from "../../audience/schema.ts";
import { leadWithRarestTag } from "../../audience/walk.ts";
import { checkMessage, toMessage } from "../../content/message.ts";
import { findTemplates, withTemplate } from "../../content/resolve.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf, windowOf } from "../../platform/local-time.ts";
import { rowsOf } from "../../platform/sql.ts";
import { utcMonth } from "../../platform/time.ts";
import { type PersonalSource, senderOf } from "../store/source.ts";
import type { Draft } from "./accept.ts";
import { fitStorage } from "./room.ts";

const NO_COST = { sends: 0, inboxEntries: 0, spare: 0 };
const WARNINGS_SHOWN = 10;
/** A bulk is one row, of at most 2,000,000 bytes. Its JSON can outgrow the request's, as 1e20 does when written out. */
const MAX_BULK_BYTES = 1_800_000;

/** When a send may first go out, anywhere. `path` is where its fields stand in the request. */
export function startOf({ sendAt, localTime, delay = 0 }: Timing, now: number, path: string): number {
  const at = sendAt ? Date.parse(sendAt) : now + delay * 1000;
  const { first, last } = localTime ? windowOf(localTime) : { first: at, last: at };
  const field = path + (localTime ? "localTime" : "sendAt");
  if (last < now - LIMITS.scheduleBehind * 1000)
    throw fieldError("INVALID_INPUT", field, "is more than an hour in the past. Leave it out to send now");
  if (first > now + LIMITS.scheduleAhead * 1000) throw fieldError("INVALID_INPUT", field, "is more than a year ahead");
  return Math.max(first, now);
}

export const MAX_SUBSCRIPTION_ID: SQL = sql`(SELECT coalesce(max(${subscriptions.id}), 0) FROM ${subscriptions})`;

export function usageColumns(app: App, month: string): SQL {
  return sql`${usedBy(app.teamId, month, "sends")} AS sends, ${usedBy(app.teamId, month, "inboxEntries")} AS inboxEntries`;
}

export async function draftSend(
  core: Core,
  app: App,
  payload: WholePayload,
  named: Audience,
  path = "",
): Promise<Draft> {
  const now = core.now();
  const startAt = startOf(payload, now, path);
  const message = toMessage(payload, named.kind, isPersonal(named));
  const warnings = checkMessage(message, app, path);

  const audience = await leadWithRarestTag(core, app.id, named);
  const walk = { appId: app.id, audience, inbox: message.inbox };
  const deviceCount = message.push === false ? 0 : await countDevices(core, walk, message.eventKey);
  const userCount = message.inbox ? await countUsers(core, walk, message.eventKey) : 0;
  const { devices, entries, maxSubscriptionId, ...used } = await core.db.get<
    Amounts & Record<"devices" | "entries" | "maxSubscriptionId", number>
  >(sql`
    SELECT ${deviceCount} AS devices, ${userCount} AS entries,
      ${MAX_SUBSCRIPTION_ID} AS maxSubscriptionId, ${usageColumns(app, utcMonth(now))}`);
  if (devices + entries === 0) {
    const nobody = message.push === false ? "No user" : "No active device";
    warnings.push(`${nobody} is in this audience${message.eventKey ? " that has not had this eventKey" : ""}.`);
  }

  const { localTime } = payload;
  const scheduled = startAt > now || localTime !== undefined;
  return fitStorage(core, app, {
    kind: "send",
    audience: describeAudience(named),
    message,
    source: { kind: "audience", audience, ...(scheduled ? { localTime } : { maxSubscriptionId }), ...senderOf(core) },
    startAt,
    userIds: audience.kind === "users" ? audience.userIds : [],
    scheduled,
    devices,
    cost: scheduled ? NO_COST : { sends: devices, inboxEntries: entries, spare: message.inbox ? devices : 0 },
    used,
    warnings,
  });
}

interface BulkUser extends Amounts {
  devices: number;
  timezone: string | null;
  repeated: 0 | 1;
}

function readBulkUsers(core: Core, app: App, named: [userId: string, eventKey?: string][]): Promise<BulkUser[]> {
  const [userId, eventKey] = [sql`(value ->> 0)`, sql`(value ->> 1)`];
  return core.db.all(sql`
    SELECT
      (SELECT count(*) FROM ${subscriptions} WHERE ${subscriptions.appId} = ${app.id}
        AND ${subscriptions.userId} = ${userId} AND +${subscriptions.inactiveReason} IS NULL) AS devices,
      (SELECT ${recipientZoneSql(null, users)} FROM ${users}
        WHERE ${users.appId} = ${app.id} AND ${users.id} = ${userId}) AS timezone,
      EXISTS (SELECT 1 FROM ${eventKeys} WHERE ${eventKeys.appId} = ${app.id}
        AND ${eventKeys.recipient} = 'user:' || ${userId} AND ${eventKeys.eventKey} = ${eventKey}) AS repeated,
      ${usageColumns(app, utcMonth(core.now()))}
    FROM ${rowsOf(named)} ORDER BY key`);
}

export async function draftBulk(core: Core, app: App, { messages }: NotifyBulk): Promise<Draft> {
  const now = core.now();
  const warnings: string[] = [];
  const templates = await findTemplates(core, app, messages);
  const drafted = messages.map(({ to, ...own }, position) => {
    const path = `messages.${position}.`;
    const payload = withTemplate(own, templates, path);
    const message = { ...toMessage(payload, "users", true), position };
    warnings.push(...checkMessage(message, app, path));
    return { userId: to.userIds[0] as string, at: startOf(payload, now, path), localTime: payload.localTime, message };
  });

  const found = await readBulkUsers(
    core,
    app,
    drafted.map(({ userId, message }) => [userId, message.eventKey]),
  );

  const sends: PersonalSource["sends"] = [];
  const [cost, events, reached] = [{ ...NO_COST }, new Set<string>(), new Set<string>()];
  let devices = 0;
  for (const [position, { userId, localTime, message, ...send }] of drafted.entries()) {
    const user = found[position] as BulkUser;
    const event = JSON.stringify([userId, message.eventKey ?? position]);
    if (user.repeated || events.has(event)) continue;
    const at = localTime ? instantOf(localTime, user.timezone ?? app.settings.timezone) : send.at;
    sends.push({ userId, at, message: { ...message, variant: reached.has(userId) ? position : undefined } });
    events.add(event);
    reached.add(userId);

    const pushes = message.push === false ? 0 : user.devices;
    devices += pushes;
    if (at > now) continue;
    cost.sends += pushes;
    cost.inboxEntries += message.inbox ? 1 : 0;
    cost.spare += message.inbox ? pushes : 0;
  }
  if (new Blob([JSON.stringify(sends)]).size > MAX_BULK_BYTES)
    throw fieldError("PAYLOAD_TOO_LARGE", "messages", "are too large to store. Split them over several requests");
  const startAt = Math.max(now, sends.sort((a, b) => a.at - b.at)[0]?.at ?? now);
  return fitStorage(core, app, {
    kind: "bulk",
    audience: counted(reached.size, "user"),
    message: null,
    source: { kind: "personal", sends, ...senderOf(core) },
    startAt,
    userIds: [...reached],
    repeatedUserIds: drafted.flatMap(({ userId }) => (reached.has(userId) ? [] : userId)),
    scheduled: startAt > now,
    devices,
    cost,
    used: found[0] as BulkUser,
    warnings: warnings.slice(0, WARNINGS_SHOWN),
  });
}

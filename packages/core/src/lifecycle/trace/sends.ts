import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { byHash } from "../../audience/erased.ts";
import type { StoredExperiment } from "../../content/experiment.ts";
import { userRecipient } from "../../delivery/store/recipient-index.ts";
import { namedRecipients } from "../../delivery/store/recipient-schema.ts";
import { type NotificationRow, notifications, shownText } from "../../delivery/store/schema.ts";
import type { AudienceSource } from "../../delivery/store/source.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import type { Subject } from "./subject.ts";

/** What the trace needs of a message. */
export interface MessageFacts {
  /** Its position in a bulk, or its reminder's id. Otherwise 0. */
  key: number;
  title: string | null;
  /** Set in a bulk. */
  at?: number;
  eventKey?: string | null;
  replaceKey?: string | null;
  digestKey?: string | null;
  inbox?: 0 | 1 | null;
  push?: 0 | 1 | null;
  stopped?: 0 | 1 | null;
  experiment?: StoredExperiment | null;
}

type Column = "id" | "kind" | "audience" | "startAt" | "dueAt" | "planned" | "createdAt" | "canceledAt" | "finishedAt";

/** A notification as far as it concerns one subject. Its lists of names and others' texts stay in the database. */
export interface Send extends Pick<NotificationRow, Column> {
  /** With empty lists of names, but for their own devices' ids. Null for a bulk and for reminders. */
  source: AudienceSource | null;
  /** Its one message, or those of a bulk that are for their user. */
  messages: MessageFacts[];
  namesUser: boolean;
  exceptsUser: boolean;
  /** Those of their endpoints that it names. */
  endpoints: string[];
  /** Whether their user is in `namedRecipients` for it. */
  indexed: boolean;
}

const { source, message } = notifications;

/** A stored message's experiment, with nothing of its variants but their names and titles. */
function experimentOf(stored: SQL): SQL {
  const variants = sql`SELECT json_group_array(json_object('name', variant.value ->> 'name', 'title', variant.value ->> 'title'))
    FROM json_each(${stored}, '$.experiment.variants') AS variant`;
  return sql`json_replace(${stored} -> '$.experiment', '$.variants', json((${variants})))`;
}

function factsOf(stored: SQL, at: SQL): SQL {
  const field = (path: string): SQL => sql`${stored} ->> ${`$.${path}`}`;
  return sql`json_object('key', coalesce(${field("position")}, 0), 'title', ${shownText("title", stored)}, 'at', ${at},
    'replaceKey', ${field("replaceKey")}, 'digestKey', iif(${field("collected")}, NULL, ${field("digest.key")}),
    'experiment', ${experimentOf(stored)},
    'eventKey', ${field("eventKey")}, 'inbox', ${field("inbox")}, 'push', ${field("push")},
    'stopped', ${field("stopped")})`;
}

function selectSends(core: Core, app: App, subject: Subject, ids: string[]): Promise<Send[]> {
  const { id, kind, audience, startAt, dueAt, planned, createdAt, canceledAt, finishedAt } = notifications;
  const { userId } = subject;
  const endpoints = subject.devices.map(({ endpoint }) => endpoint);
  // The search of the text spares most lists from being taken apart.
  const mentioned = sql`instr(${source}, ${JSON.stringify(userId)})`;
  const listed = (path: string): SQL<boolean> =>
    sql`iif(${mentioned}, EXISTS (SELECT 1 FROM json_each(${source}, ${path}) WHERE value = ${userId}), false)`.mapWith(
      Boolean,
    );
  const ownIds = subject.devices.map((device) => `sub_${device.id}`);
  const onlyOwn = (path: string): SQL => sql`${path}, json((SELECT json_group_array(value)
    FROM json_each(${source}, ${path}) WHERE ${among(sql`value`, ownIds)}))`;
  const shared = sql`json_array(${factsOf(sql`${message}`, sql`NULL`)})`;
  const own = sql`(SELECT json_group_array(${factsOf(sql`(value -> 'message')`, sql`value ->> 'at'`)})
    FROM json_each(${source}, '$.sends') WHERE value ->> 'userId' = ${userId})`;
  const runId = sql`('run_' || (${source} ->> '$.journeyId') || '_' || run.value)`;
  const ofRuns = sql`(SELECT json_group_array(json_set(${factsOf(sql`(${source} -> 'message')`, sql`NULL`)}, '$.key', run.key))
    FROM json_each(${source}, '$.runs') AS run WHERE ${among(
      runId,
      subject.journeys.map((run) => run.id),
    )})`;
  const personal = sql`iif(${kind} = 'journey', ${ofRuns}, iif(${mentioned}, ${own}, '[]'))`;
  const indexed = sql`EXISTS (SELECT 1 FROM ${namedRecipients} WHERE ${namedRecipients.appId} = ${app.id}
    AND ${namedRecipients.recipient} = ${userId && userRecipient(userId)} AND ${namedRecipients.notificationId} = ${id})`;
  return core.db
    .select({
      ...{ id, kind, audience, startAt, dueAt, planned, createdAt, canceledAt, finishedAt },
      source: sql`iif(${message} IS NULL, 'null', json_replace(${source}, '$.audience.userIds', json_array(),
        '$.audience.endpoints', json_array(), '$.audience.exceptUserIds', json_array(),
        ${onlyOwn("$.audience.subscriptionIds")}, ${onlyOwn("$.audience.and.subscriptionIds")}))`.mapWith(JSON.parse),
      messages: sql`iif(${message} IS NULL, ${personal}, ${shared})`.mapWith(JSON.parse),
      namesUser: listed("$.audience.userIds"),
      exceptsUser: listed("$.audience.exceptUserIds"),
      endpoints: sql`(SELECT json_group_array(value) FROM json_each(${source}, '$.audience.endpoints')
        WHERE ${among(sql`value`, endpoints)})`.mapWith(JSON.parse),
      indexed: sql`${indexed}`.mapWith(Boolean),
    })
    .from(notifications)
    .where(and(among(id, ids), eq(sql`+${notifications.appId}`, app.id)))
    .orderBy(desc(id));
}

/** Newest first. */
export async function readSends(core: Core, app: App, subject: Subject, ids: string[]): Promise<Send[]> {
  const sends = await selectSends(core, app, subject, ids);
  const exceptErased = (send: Send): string[] => send.source?.audience.exceptErased ?? [];
  if (!subject.userId || sends.every((send) => exceptErased(send).length === 0)) return sends;
  const [hash = ""] = (await byHash(core, app.id, "user", [subject.userId])).keys();
  return sends.map((send) => ({ ...send, exceptsUser: send.exceptsUser || exceptErased(send).includes(hash) }));
}

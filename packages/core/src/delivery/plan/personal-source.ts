import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import type { NotificationRow } from "../store/schema.ts";
import type { PersonalSource, SourcePage, Target } from "../store/source.ts";

/** With `PAGE_CHARACTERS`, bounds the planner's memory and its transaction, however many devices a user has. */
const PAGE_TARGETS = 5000;
/** Of messages, each counted once for every device that it goes to. */
const PAGE_CHARACTERS = 4_000_000;

interface Send {
  userId: string;
  at: number;
  message: Message;
}

/** For each send in turn, its user's active devices, or the user alone if they have none. An erased user gives nothing. */
async function targetsOfUsers(core: Core, appId: string, sends: Send[], limit = -1): Promise<Target[]> {
  if (sends.length === 0) return [];
  const rows = await core.db.all<{ message: number; subscriptionId: number | null }>(sql`
    SELECT named.key AS message, ${subscriptions.id} AS subscriptionId FROM ${rowsOf(sends.map(({ userId }) => userId))} AS named
    CROSS JOIN ${users} ON ${users.appId} = ${appId} AND ${users.id} = named.value
    LEFT JOIN ${subscriptions} ON ${subscriptions.appId} = ${users.appId} AND ${subscriptions.userId} = ${users.id}
      AND +${subscriptions.inactiveReason} IS NULL
    LIMIT ${limit}`);
  return rows.map(({ message, subscriptionId }) => {
    const { userId, at } = sends[message] as Send;
    return { userId, subscriptionId, message, startAt: at };
  });
}

/** The targets of as many of the sends as fit a page, and how many those are. The first is always taken whole. */
export async function takeSends(
  core: Core,
  appId: string,
  sends: Send[],
): Promise<{ targets: Target[]; taken: number }> {
  const targets = await targetsOfUsers(core, appId, sends, PAGE_TARGETS + 1);
  const sizes = sends.map(({ message }) => JSON.stringify(message).length);
  let characters = 0;
  const beyond = targets.find(({ message }, index) => {
    characters += sizes[message] as number;
    return index === PAGE_TARGETS || characters > PAGE_CHARACTERS;
  });
  if (!beyond) return { targets, taken: sends.length };
  if (beyond.message === 0) return { targets: await targetsOfUsers(core, appId, sends.slice(0, 1)), taken: 1 };
  return { targets: targets.filter(({ message }) => message < beyond.message), taken: beyond.message };
}

/** A page holds sends whose time has come. The cursor counts those already planned. */
export async function readPersonalPage(
  core: Core,
  _app: App,
  notification: NotificationRow,
  source: PersonalSource,
): Promise<SourcePage> {
  const done = Number(notification.cursor ?? 0);
  const until = notification.canceledAt === null ? core.now() : Number.POSITIVE_INFINITY;
  const sends = source.sends.slice(done).filter(({ at }) => at <= until);
  const { targets, taken } = await takeSends(core, notification.appId, sends);
  const following = source.sends[done + taken];
  // A cancel takes the later sends too, and must not wait for their time.
  const dueAt = taken < sends.length ? core.now() : following?.at;
  return {
    targets,
    messages: sends.slice(0, taken).map(({ message }) => message),
    writes: [],
    next: dueAt === undefined ? null : { cursor: done + taken, dueAt },
  };
}

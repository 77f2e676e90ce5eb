import { sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Planning } from "../../delivery/plan/decide.ts";
import type { Candidate } from "../../delivery/plan/policies.ts";
import type { Claim } from "../../delivery/send/claim.ts";
import type { Recipient } from "../../delivery/send/policies.ts";
import { type LoadedPolicy, skip } from "../../delivery/store/policy.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { chunked, rowsOf } from "../../platform/sql.ts";
import { replaceKeys } from "./schema.ts";

interface Addressed {
  userId: string | null;
  message: Pick<Message, "replaceKey" | "position">;
}

type Holder = typeof replaceKeys.$inferSelect;

/** Tells why a notification's message may no longer go to its user. Asks nothing of D1 where none has a key. */
export async function readLosses(
  core: Core,
  appId: string,
  addressed: Addressed[],
): Promise<(notificationId: string, addressed: Addressed) => "replaced" | "canceled" | undefined> {
  const keys = addressed.flatMap(({ userId, message: { replaceKey } }) => (replaceKey ? [[userId, replaceKey]] : []));
  const { userId, key, notificationId, position } = replaceKeys;
  const rows = await selectAll<Holder>(
    core,
    chunked(keys).map(
      (chunk) => sql`SELECT ${userId}, ${key}, ${notificationId}, ${position}
        FROM ${rowsOf(chunk)} AS named CROSS JOIN ${replaceKeys}
        ON ${replaceKeys.appId} = ${appId} AND ${userId} = named.value ->> 0 AND ${key} = named.value ->> 1`,
    ),
  );
  const holders = new Map(rows.map((row) => [JSON.stringify([row.userId, row.key]), row]));
  return (id, { userId, message }) => {
    if (message.replaceKey === undefined) return undefined;
    const holder = holders.get(JSON.stringify([userId, message.replaceKey]));
    if (!holder) return "canceled";
    return holder.notificationId === id && holder.position === (message.position ?? 0) ? undefined : "replaced";
  };
}

function keyLost<Subject extends Pick<Addressed, "message">>(
  userOf: (subject: Subject) => string | null,
): LoadedPolicy<Subject, Planning | Claim> {
  const addressed = (subject: Subject): Addressed => ({ userId: userOf(subject), message: subject.message });
  return {
    async load(core, { app, notification }, subjects) {
      const keyed = subjects.filter(({ message }) => message.replaceKey !== undefined);
      if (keyed.length === 0) return () => undefined;
      const lossOf = await readLosses(core, app.id, keyed.map(addressed));
      return (subject) => {
        const code = lossOf(notification.id, addressed(subject));
        return code && skip(code);
      };
    },
  };
}

export const replacedBeforePlan: LoadedPolicy<Candidate, Planning> = keyLost(({ target }) => target.userId);
export const replacedSincePlan: LoadedPolicy<Recipient, Claim> = keyLost(({ delivery }) => delivery.userId);

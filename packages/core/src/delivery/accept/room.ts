import { ShiraseError } from "@shirase/contract/errors";
import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { historyAllowance, storageAllowance, storageExceeded } from "../../apps/storage.ts";
import { storedBy } from "../../apps/usage.ts";
import { counted } from "../../audience/audience.ts";
import { usersNamed } from "../../audience/indexes.ts";
import { users } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import type { Draft } from "./accept.ts";

/** What one send pays for, as in `UNPAID_LOG`. */
const PAID_CHARACTERS = 8192;
/** Of the logs that a plan keeps. Past it, cron is not keeping up with pruning them. */
const LOG_BACKLOG = 2;

/**
 * Refuses a send that would store what nothing pays for, once there is no room for that. A send that reaches a device
 * now is never refused for the sake of the other users whom it names: they are not stored.
 */
export async function fitStorage(core: Core, app: App, draft: Draft): Promise<Draft> {
  const { scheduled, cost, userIds, message, source } = draft;
  const paid = cost.sends + cost.inboxEntries;
  const size = JSON.stringify([message, source]).length;
  const unpaid = size > paid * PAID_CHARACTERS;
  const large = cost.inboxEntries > 0 && JSON.stringify(message).length > PAID_CHARACTERS;
  const mayName = userIds.length > 1 || (userIds.length > 0 && draft.devices === 0);
  const messages = source.kind === "personal" ? source.sends.map((send) => send.message) : [message];
  // A replace key and a digest keep rows for each user, which no push pays for.
  const keeps = messages.some((each) => each?.replaceKey ?? each?.digest);
  if (!(unpaid || large || mayName || keeps) || !Number.isFinite(storageAllowance(app.limits))) return draft;

  const { data, logs } = await core.db.get<{ data: number; logs: number }>(
    sql`SELECT ${storedBy(app.teamId, "data")} AS data, ${storedBy(app.teamId, "logs")} AS logs`,
  );
  if (unpaid && !scheduled && logs > historyAllowance(app.limits) * LOG_BACKLOG) {
    const problem =
      "Too many of this team's latest sends reached nobody, or few for their size. Try again in a minute.";
    throw new ShiraseError("RATE_LIMITED", problem, { retryAfter: 60 });
  }
  if (data < storageAllowance(app.limits)) return draft;
  if (scheduled || large || keeps) throw storageExceeded(app);

  const known = await core.db.select({ id: users.id }).from(users).where(usersNamed(app.id, userIds));
  const unknown = new Set(userIds).size - known.length;
  if (unknown === 0) return draft;
  // An inbox entry needs its user.
  if (cost.inboxEntries > 0) throw storageExceeded(app);
  const warning = `The plan's storage is full, so ${counted(unknown, "new user")} could not be stored.`;
  return { ...draft, userIds: known.map(({ id }) => id), warnings: [...draft.warnings, warning] };
}

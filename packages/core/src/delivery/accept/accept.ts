import { ShiraseError } from "@shirase/contract/errors";
import type { Accepted } from "@shirase/contract/notify";
import type { SQL } from "drizzle-orm";
import { and, eq, inArray, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { type Amounts, charge, remaining } from "../../apps/usage.ts";
import { counted, filtersOf } from "../../audience/audience.ts";
import { ensureSegmentsExist } from "../../audience/expand-filter.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { sha256 } from "../../platform/secrets.ts";
import { among } from "../../platform/sql.ts";
import { utcMonth } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { queueFor } from "../store/batches.ts";
import { indexNamedRecipients, indexRepeatedUsers } from "../store/recipient-index.ts";
import { type NotificationRow, notifications } from "../store/schema.ts";
import { erasedKey } from "./erased-keys.ts";

/** A request that has been checked and counted. */
export interface Draft extends Pick<NotificationRow, "kind" | "audience" | "message" | "source" | "startAt"> {
  /** The users that it names. */
  userIds: string[];
  /** Those whose message was dropped, because they have had its event. */
  repeatedUserIds?: string[];
  /** Whether none of it goes out at once. It is then charged when it fires. */
  scheduled: boolean;
  devices: number;
  /** What goes out at once. `spare` of the sends have an inbox entry, and are skipped if they do not fit. */
  cost: Amounts & { spare: number };
  /** The team's usage this month. */
  used: Amounts;
  warnings: string[];
}

declare module "../../platform/core.ts" {
  interface Plugins {
    /** Makes a send the holder of its replace keys, in the transaction that accepts it. */
    takeKeys(core: Core, app: App, notificationId: string, draft: Draft): Statement[];
  }
}

export interface Repeatable {
  key: string | undefined;
  /** The route and its parsed body. */
  request: unknown;
}

function overLimit(app: App, what: string, needed: number, left: number): ShiraseError {
  const allowance = app.limits.monthlySends?.toLocaleString("en");
  return new ShiraseError(
    "MONTHLY_LIMIT_EXCEEDED",
    `This needs ${counted(needed, what)}, and ${left.toLocaleString("en")} of the ${app.plan} plan's ${allowance} are left this month (UTC). Nothing was sent. Move to a larger plan, or wait for next month.`,
    { teamToUpgrade: app.teamId },
  );
}

/** What to reserve now, and a warning for what will be skipped. A request that does not fit is refused whole. */
function reserve(app: App, draft: Draft, month: string): { credit: Amounts; warnings: string[] } {
  const { cost, devices } = draft;
  const left = remaining(app.limits, draft.used);
  if (cost.inboxEntries > left.inboxEntries) throw overLimit(app, "inbox item", cost.inboxEntries, left.inboxEntries);
  if (cost.sends - cost.spare > left.sends) throw overLimit(app, "send", cost.sends, left.sends);

  const leftThen =
    utcMonth(draft.startAt) > month ? remaining(app.limits, { sends: 0, inboxEntries: 0 }).sends : left.sends;
  const skipped = `${counted(devices - leftThen, "send")} will not fit the monthly limit and will be skipped.`;
  return {
    credit: { sends: Math.min(cost.sends, left.sends), inboxEntries: cost.inboxEntries },
    warnings: devices > leftThen ? [cost.spare > 0 ? `${skipped} The inbox entries are still stored.` : skipped] : [],
  };
}

export function usedKeys(app: App, keys: string[]): SQL<{ key: string }> {
  return sql`SELECT ${notifications.idempotencyKey} AS key FROM ${notifications}
    WHERE ${notifications.appId} = ${app.id} AND ${among(notifications.idempotencyKey, keys)}`;
}

export async function hashRequest({ key, request }: Repeatable): Promise<string | null> {
  return key === undefined ? null : sha256(JSON.stringify(request));
}

/** What the request got the first time, if this is a repeat. */
export async function repeatedResponse(core: Core, app: App, repeatable: Repeatable): Promise<Accepted | null> {
  const { key } = repeatable;
  if (key === undefined) return null;
  const [earlier] = await core.db
    .select({ answer: notifications.answer, requestHash: notifications.requestHash })
    .from(notifications)
    .where(and(eq(notifications.appId, app.id), inArray(notifications.idempotencyKey, [key, await erasedKey(key)])));
  if (earlier && earlier.requestHash !== (await hashRequest(repeatable))) {
    throw new ShiraseError(
      "IDEMPOTENCY_CONFLICT",
      "This Idempotency-Key was used for a different request. Use a new key for a new send.",
    );
  }
  return earlier?.answer ?? null;
}

/** One transaction claims the idempotency key, reserves quota and writes the notification. */
export async function accept(
  core: Core,
  app: App,
  repeatable: Repeatable,
  makeDraft: () => Promise<Draft>,
): Promise<Accepted> {
  const { key } = repeatable;
  const requestHash = await hashRequest(repeatable);
  const repeated = (): Promise<Accepted | null> => repeatedResponse(core, app, repeatable);

  async function store(): Promise<Accepted | null> {
    const draft = await makeDraft();
    const { kind, audience, message, source, startAt, scheduled, devices } = draft;
    const createdAt = core.now();
    const month = utcMonth(createdAt);
    const { credit, warnings } = reserve(app, draft, month);
    warnings.unshift(...draft.warnings);

    const id = newId("ntf", createdAt);
    const accepted: Accepted = {
      id,
      status: scheduled ? "scheduled" : "queued",
      queued: devices,
      ...(warnings.length > 0 && { warnings }),
    };
    const waits = scheduled || (source.kind === "personal" && source.sends.some(({ at }) => at > createdAt));
    const { ok } = await commit(core, [
      ...(key === undefined ? [] : [ensure("idempotencyKeyFree", sql`NOT EXISTS (${usedKeys(app, [key])})`)]),
      ...ensureSegmentsExist(app.id, source.kind === "audience" ? filtersOf(source.audience.and) : []),
      ...charge(app, month, credit),
      ...nameUsers(app.id, draft.userIds, createdAt),
      ...core.plugins.takeKeys(core, app, id, draft),
      core.db
        .insert(notifications)
        .values({
          ...{ id, appId: app.id, teamId: app.teamId, kind, audience, message, source, startAt, createdAt },
          ...(key !== undefined && { idempotencyKey: key, requestHash, answer: accepted }),
          ...due(core, startAt),
          queue: queueFor(Math.max(devices, credit.inboxEntries)),
          ...(!scheduled && { firedAt: createdAt, month }),
          sendCredit: credit.sends,
          entryCredit: credit.inboxEntries,
          expected: devices,
        })
        .returning(waking(notifications, "plan")),
      ...(waits ? indexNamedRecipients({ id, appId: app.id, kind, source }) : []),
      ...indexRepeatedUsers({ id, appId: app.id }, draft.repeatedUserIds ?? []),
    ]);
    return ok ? accepted : null;
  }

  return untilCommitted(async () => {
    try {
      return (await repeated()) ?? (await store());
    } catch (error) {
      // The quota that this request lacks may just have been taken by its own twin.
      const twin = error instanceof ShiraseError && error.code === "MONTHLY_LIMIT_EXCEEDED" ? await repeated() : null;
      if (!twin) throw error;
      return twin;
    }
  });
}

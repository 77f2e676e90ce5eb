import { ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { commitWithinStorage } from "../apps/storage.ts";
import { commit, ensure, type Statement, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { chunked } from "../platform/sql.ts";
import { needsStorage } from "./device-bounds.ts";
import type { Effect } from "./imports.ts";
import { devicesAt } from "./indexes.ts";
import { playChanges } from "./play-changes.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";
import type { Author, SubscriptionChange, SubscriptionState } from "./subscription-changes.ts";
import { readSnapshot, type Snapshot } from "./subscription-snapshot.ts";
import { writeSubscriptions } from "./subscription-writes.ts";

declare module "../platform/core.ts" {
  interface Plugins {
    /** Whether one of the users has left as many devices as the logs keep track of. */
    leftTooManyDevices(appId: string, userIds: string[]): SQL;
  }
}

export interface Saved {
  /** One for each change, in order. */
  effects: (Effect | ShiraseError)[];
  /** By endpoint. A dry run's new rows have the id 0. */
  rows: Map<string, SubscriptionRow>;
  /** The endpoints that were refused because they have been erased. */
  erased: Set<string>;
}

function selectIds(appId: string, states: SubscriptionState[]): SQL<Pick<SubscriptionRow, "id" | "endpoint">> {
  const endpoints = states.map(({ endpoint }) => endpoint);
  return sql`SELECT ${subscriptions.id}, ${subscriptions.endpoint} FROM ${subscriptions}
    WHERE ${subscriptions.id} IN (${devicesAt(appId, endpoints)})`;
}

/** The users who come to a row that was not theirs, which they will one day leave. */
function joiningUsers(states: SubscriptionState[], { byEndpoint }: Snapshot): string[] {
  return states.flatMap(({ endpoint, userId }) => (userId !== byEndpoint.get(endpoint)?.userId && userId) || []);
}

function ensureFewFormerDevices(core: Core, appId: string, userIds: string[]): Statement[] {
  if (userIds.length === 0) return [];
  return [ensure("formerDevices", sql`NOT ${core.plugins.leftTooManyDevices(appId, [...new Set(userIds)])}`)];
}

function tooManyFormerDevices(): ShiraseError {
  const limit = LIMITS.formerDevicesPerUser.toLocaleString("en");
  const message = `A user has left ${limit} devices within the time that logs are kept, and can take no other for now. Register it with no user, or erase the user.`;
  return new ShiraseError("CONFLICT", message);
}

/** Stores the changes that are allowed and fit, all in one transaction. */
export function saveSubscriptions(
  core: Core,
  app: App,
  author: Author,
  changes: SubscriptionChange[],
  dryRun = false,
): Promise<Saved> {
  return untilCommitted(async () => {
    const snapshot = await readSnapshot(core, app, author, changes);
    const { effects, written } = playChanges(app, author, changes, snapshot, core.now());
    const states = dryRun ? [] : [...written.values()];
    const chunks = chunked(states);
    const reads = chunks.map((chunk) => selectIds(app.id, chunk));
    const joining = joiningUsers(states, snapshot);
    const statements = [
      ...ensureFewFormerDevices(core, app.id, joining),
      ...chunks.flatMap((chunk) => writeSubscriptions(core, app, author, chunk, snapshot)),
      ...reads,
      ...(states.length > 0 ? audit(core, app.id, "subscriptions.changed") : []),
    ];
    const counts = (author === "import" && joining.length > 0) || states.some((state) => needsStorage(state, snapshot));
    const transaction = counts ? await commitWithinStorage(core, app, statements) : await commit(core, statements);
    if (transaction.failedGuard === "formerDevices") throw tooManyFormerDevices();
    if (!transaction.ok) return null;

    await core.plugins.zonesChanged(
      core,
      app,
      states.flatMap(({ userId, timezone }) => (userId && timezone ? userId : [])),
    );
    const ids = new Map(reads.flatMap(transaction.rows).map((row) => [row.endpoint, row.id]));
    const rows = new Map(snapshot.byEndpoint);
    for (const [endpoint, state] of written)
      rows.set(endpoint, { ...state, cappedPushes: null, id: ids.get(endpoint) ?? 0 });
    return { effects, rows, erased: snapshot.erasedEndpoints };
  });
}

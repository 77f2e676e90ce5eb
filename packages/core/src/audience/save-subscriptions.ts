import type { ShiraseError } from "@shirase/contract/errors";
import { type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { commitWithinStorage } from "../apps/storage.ts";
import { commit, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { chunked } from "../platform/sql.ts";
import { needsStorage } from "./device-bounds.ts";
import type { Effect } from "./imports.ts";
import { devicesAt } from "./indexes.ts";
import { playChanges } from "./play-changes.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";
import type { Author, SubscriptionChange, SubscriptionState } from "./subscription-changes.ts";
import { readSnapshot } from "./subscription-snapshot.ts";
import { writeSubscriptions } from "./subscription-writes.ts";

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
    const statements = [...chunks.flatMap((chunk) => writeSubscriptions(core, app, author, chunk, snapshot)), ...reads];
    const transaction = states.some((state) => needsStorage(state, snapshot))
      ? await commitWithinStorage(core, app, statements)
      : await commit(core, statements);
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

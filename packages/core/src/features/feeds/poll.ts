import type { FeedPoll } from "@shirase/contract/feeds";
import { and, eq, lte, sql } from "drizzle-orm";
import { type App, findApp, restrictionOf } from "../../apps/app.ts";
import { commit, commitOne, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { DAY, HOUR, MINUTE } from "../../platform/time.ts";
import { CLOCK_SKEW, due } from "../../platform/wakes.ts";
import { FeedError } from "./download.ts";
import { titleOf } from "./item.ts";
import { findNew } from "./new-entries.ts";
import { type FeedDocument, findFeed, readFeed } from "./read-feed.ts";
import { type FeedRow, feeds } from "./schema.ts";
import { postEntries } from "./send-posts.ts";

/** Above `LOOK_AHEAD`, so cron wakes each read and none needs to enqueue the next. */
export const INTERVAL = 5 * MINUTE;
/** The wait doubles with each failure, up to this. */
const LONGEST_WAIT = 2 * HOUR;
/** A site that is down for a night's maintenance is worth no e-mail. */
const WARN_AFTER = 12 * HOUR;
/** A read that takes longer lets the consumer go on to other work. */
const PATIENCE = 250;

export const HEALTHY = { failures: 0, failingSince: null, error: null, warnAt: null };

/** False if the feed has been changed or read since it was loaded. */
async function record(core: Core, feed: FeedRow, changes: Partial<FeedRow>, more: Statement[] = []): Promise<boolean> {
  const unchanged = and(eq(feeds.id, feed.id), eq(feeds.revision, feed.revision));
  const { ok } = await commit(core, [
    ensure("feedUnchanged", sql`EXISTS (SELECT 1 FROM ${feeds} WHERE ${unchanged})`),
    core.db
      .update(feeds)
      .set({ ...changes, revision: feed.revision + 1 })
      .where(eq(feeds.id, feed.id)),
    ...more,
  ]);
  return ok;
}

function afterFailure(core: Core, feed: FeedRow, { message, retryAfter }: FeedError): Partial<FeedRow> {
  const now = core.now();
  const wait = Math.max(Math.min(INTERVAL * 2 ** feed.failures, LONGEST_WAIT), Math.min(retryAfter, DAY));
  return {
    ...due(core, now + Math.round(wait)),
    failures: feed.failures + 1,
    error: message,
    ...(feed.failingSince === null && { failingSince: now, warnAt: now + WARN_AFTER }),
  };
}

function read(core: Core, feed: FeedRow): Promise<FeedDocument | null> {
  if (feed.feedUrl === null) return findFeed(core, feed.url);
  return readFeed(core, feed.feedUrl, feed.seen === null ? undefined : feed);
}

/** One transaction marks the new posts as seen and makes their notifications, so each is sent once. */
async function sendNew(core: Core, app: App, feed: FeedRow, document: FeedDocument | null): Promise<FeedPoll | null> {
  const success = { ...HEALTHY, ...due(core, core.now() + INTERVAL), lastReadAt: core.now() };
  if (document === null) return (await record(core, feed, success)) ? { items: feed.items, sent: 0 } : null;

  const { entries, feedUrl, etag, lastModified } = document;
  const { unseen, seen } = await findNew(entries, feed.seen ?? []);
  const { inserts, changes } = await postEntries(core, app, feed, document, feed.seen === null ? [] : unseen);
  const found = { feedUrl, etag, lastModified, title: titleOf(document), items: entries.length, seen };
  const recorded = await record(core, feed, { ...success, ...found, ...changes }, inserts);
  return recorded ? { items: entries.length, sent: inserts.length } : null;
}

/** Null if another read or a change came first, and nothing was recorded. */
export async function readAndSend(core: Core, app: App, feed: FeedRow): Promise<FeedPoll | FeedError | null> {
  try {
    return await sendNew(core, app, feed, await read(core, feed));
  } catch (error) {
    if (!(error instanceof FeedError)) throw error;
    await record(core, feed, afterFailure(core, feed, error));
    return error;
  }
}

/** Moving `dueAt` on is the lease: a repeated call finds nothing, and a read that crashed comes due again. */
export async function pollDueFeed(core: Core, id: number): Promise<void> {
  const now = core.now();
  const [feed] = await commitOne(
    core,
    core.db
      .update(feeds)
      .set(due(core, now + INTERVAL))
      .where(and(eq(feeds.id, id), lte(feeds.dueAt, now + CLOCK_SKEW)))
      .returning(),
  );
  const app = feed && (await findApp(core, feed.appId));
  if (!feed || !app || restrictionOf(app)) return;
  const impatience = setTimeout(core.detach, PATIENCE);
  try {
    await readAndSend(core, app, feed);
  } finally {
    clearTimeout(impatience);
  }
}

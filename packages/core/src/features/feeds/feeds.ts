import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Feed, FeedInput, FeedPoll, FeedPreview, FeedPreviewInput } from "@shirase/contract/feeds";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { and, eq, getTableColumns, gt, type SQL, sql } from "drizzle-orm";
import { type App, restrictionOf } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { checkTo } from "../../audience/expand-filter.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { WROTE } from "../../platform/audit.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { toPage } from "../../platform/pages.ts";
import { targetProblem } from "../../platform/target.ts";
import { iso } from "../../platform/time.ts";
import { due } from "../../platform/wakes.ts";
import { FeedError } from "./download.ts";
import { titleOf, toItem } from "./item.ts";
import { HEALTHY, INTERVAL, readAndSend } from "./poll.ts";
import { previewPost, wholePayload } from "./post-message.ts";
import { findFeed } from "./read-feed.ts";
import { type FeedRow, feeds } from "./schema.ts";

type Setup = Pick<FeedRow, "url" | "audience" | "settings"> & { enabled: boolean };

const { seen: _seen, ...shownColumns } = getTableColumns(feeds);

function toFeed(row: Omit<FeedRow, "seen">): Feed {
  const { label, url, feedUrl, title, items, error, posts } = row;
  return {
    ...{ label, url, feedUrl, title, ...row.audience, ...row.settings },
    enabled: row.dueAt !== null,
    items,
    lastReadAt: iso(row.lastReadAt),
    nextReadAt: iso(row.dueAt),
    error,
    failingSince: iso(row.failingSince),
    posts,
  };
}

function named(app: App, label: string): SQL | undefined {
  return and(eq(feeds.appId, app.id), eq(feeds.label, label));
}

function findRow(core: Core, app: App, label: string): Promise<FeedRow | undefined> {
  return core.db.select().from(feeds).where(named(app, label)).get();
}

async function getRow(core: Core, app: App, label: string): Promise<FeedRow> {
  const row = await findRow(core, app, label);
  if (!row) throw notFound("feed");
  return row;
}

export async function getFeed(core: Core, app: App, label: string): Promise<Feed> {
  return toFeed(await getRow(core, app, label));
}

export async function listFeeds(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<Feed>> {
  const rows = await core.db
    .select(shownColumns)
    .from(feeds)
    .where(and(eq(feeds.appId, app.id), gt(feeds.label, cursor)))
    .orderBy(feeds.label)
    .limit(limit + 1);
  return toPage(rows.map(toFeed), limit);
}

function checkUrl(core: Core, url: string): void {
  const problem = targetProblem(core.settings, url);
  if (problem) throw fieldError("INVALID_URL", "url", problem);
}

function writeFeed(core: Core, app: App, label: string, setup: Setup, old?: FeedRow): Statement[] {
  const { enabled, ...columns } = setup;
  const revision = sql`(SELECT ${feeds.revision} FROM ${feeds} WHERE ${named(app, label)})`;
  const unchanged = ensure("feedUnchanged", sql`${revision} IS ${old?.revision ?? null}`);
  const timing = due(core, enabled ? core.now() + INTERVAL : null);
  if (!old) {
    const count = sql`(SELECT count(*) FROM ${feeds} WHERE ${feeds.appId} = ${app.id})`;
    return [
      unchanged,
      ensure("feedLimit", sql`${count} < ${LIMITS.feedsPerApp}`),
      core.db.insert(feeds).values({ ...columns, ...timing, appId: app.id, label, queue: "webhooks" }),
    ];
  }
  const moved = setup.url !== old.url;
  // Neither another feed's posts nor those of a pause are news, so the next read is a first one.
  const restart = (moved || !enabled || old.dueAt === null) && { ...HEALTHY, ...timing, seen: null };
  const lost = moved && { feedUrl: null, title: null, items: 0, lastReadAt: null };
  // A site whose feed has gone may link to a new one.
  const search = old.error !== null && enabled && { feedUrl: null };
  const changes = { ...columns, ...restart, ...search, ...lost, revision: old.revision + 1 };
  return [unchanged, core.db.update(feeds).set(changes).where(eq(feeds.id, old.id))];
}

/** A read that fails here is shown on the feed and tried again, since the site may only be down for now. */
function isSetUpAs(row: FeedRow, { url, audience, settings, enabled }: Setup): boolean {
  return (
    JSON.stringify([row.url, row.audience, row.settings, row.dueAt !== null]) ===
    JSON.stringify([url, audience, settings, enabled])
  );
}

async function saveFeed(core: Core, app: App, label: string, setupAfter: (old?: FeedRow) => Setup): Promise<Feed> {
  await untilCommitted(async () => {
    const old = await findRow(core, app, label);
    const setup = setupAfter(old);
    const { ok, failedGuard } = await commitWithinStorage(core, app, [
      ...(await checkTo(core, app.id, setup.audience.to)),
      ...writeFeed(core, app, label, setup, old),
      ...(old && isSetUpAs(old, setup)
        ? []
        : audit(core, app.id, old ? "feed.changed" : "feed.created", { target: label })),
      ...nameUsers(app.id, setup.audience.to?.userIds ?? [], core.now()),
    ]);
    if (failedGuard !== "feedLimit") return ok || null;
    throw fieldError("INVALID_INPUT", "label", `would be one too many: an app can have ${LIMITS.feedsPerApp} feeds`);
  });
  const row = await getRow(core, app, label);
  if (row.dueAt === null || (row.seen !== null && row.feedUrl !== null)) return toFeed(row);
  await readAndSend(core, app, row);
  return getFeed(core, app, label);
}

export async function putFeed(core: Core, app: App, label: string, input: FeedInput): Promise<Feed> {
  // All that a suspended team may ask for is the pause.
  if (restrictionOf(app)) return enableFeed(core, app, label, false);
  const { url, to, payload, maxPerDay = LIMITS.defaultPostsPerDay } = input;
  checkUrl(core, url);
  await wholePayload(core, app, payload);
  return saveFeed(core, app, label, (old) => ({
    url,
    audience: { to },
    settings: { payload, maxPerDay },
    enabled: input.enabled ?? old?.dueAt !== null,
  }));
}

export function enableFeed(core: Core, app: App, label: string, enabled: boolean): Promise<Feed> {
  return saveFeed(core, app, label, (old) => {
    if (!old) throw notFound("feed");
    return { url: old.url, audience: old.audience, settings: old.settings, enabled };
  });
}

export async function deleteFeed(core: Core, app: App, label: string): Promise<void> {
  await commit(core, [
    core.db.delete(feeds).where(named(app, label)),
    ...audit(core, app.id, "feed.deleted", { target: label, when: WROTE }),
  ]);
}

export function pollFeed(core: Core, app: App, label: string): Promise<FeedPoll> {
  return untilCommitted(async () => {
    const row = await getRow(core, app, label);
    if (row.dueAt === null) throw new ShiraseError("CONFLICT", "This feed is paused. Resume it first.");
    const result = await readAndSend(core, app, row);
    if (result instanceof FeedError) throw new ShiraseError("INVALID_INPUT", result.message);
    return result;
  });
}

export async function previewFeed(core: Core, app: App, { url, payload }: FeedPreviewInput): Promise<FeedPreview> {
  checkUrl(core, url);
  const whole = await wholePayload(core, app, payload);
  const document = await findFeed(core, url).catch((error: unknown) => {
    throw error instanceof FeedError ? fieldError("INVALID_INPUT", "url", error.message) : error;
  });
  const [latest] = document.entries;
  const item = latest ? toItem(latest, document, app.siteUrl) : null;
  const push = item && previewPost(app, whole, item);
  return { feedUrl: document.feedUrl, title: titleOf(document), items: document.entries.length, item, push };
}

import { ShiraseError } from "@shirase/contract/errors";
import type { FeedPost } from "@shirase/contract/feeds";
import { LIMITS } from "@shirase/contract/limits";
import type { WholePayload } from "@shirase/contract/notify";
import type { App } from "../../apps/app.ts";
import { type Audience, describeAudience, toAudience } from "../../audience/audience.ts";
import { leadWithRarestTag } from "../../audience/walk.ts";
import type { Message } from "../../content/message.ts";
import { notifications } from "../../delivery/store/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { DAY, iso } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { FeedError } from "./download.ts";
import { type Entry, timeOf } from "./entries.ts";
import { toItem } from "./item.ts";
import { postMessage, wholePayload } from "./post-message.ts";
import type { FeedDocument } from "./read-feed.ts";
import type { FeedRow } from "./schema.ts";

const POSTS_LISTED = 10;

export interface Posting {
  /** One notification for each post that is sent. */
  inserts: Statement[];
  changes: Pick<FeedRow, "sentAt" | "posts">;
}

/** `place` is the post's among the new ones, newest first, and `room` what the daily limit has left. */
function outcomeOf(entry: Entry, place: number, room: number, now: number): FeedPost["outcome"] {
  if ((timeOf(entry) ?? now) < now - LIMITS.postAge * 1000) return "too_old";
  if (place >= room) return "daily_limit";
  return place >= LIMITS.postsPerRead ? "too_many" : "sent";
}

/** Its template has been deleted or changed. The posts stay unseen until that is mended. */
function unsendable(error: unknown): never {
  throw error instanceof ShiraseError ? new FeedError(`A new post could not be sent. ${error.message}`) : error;
}

/** Like a schedule's run, it is charged as it is planned, and what passes the monthly limit is logged as skipped. */
function insertPost(
  core: Core,
  app: App,
  post: { id: string; occurrence: string; audience: Audience; message: Message },
): Statement {
  const { audience, ...columns } = post;
  const now = core.now();
  return core.db
    .insert(notifications)
    .values({
      ...{ ...columns, appId: app.id, teamId: app.teamId, kind: "feed", startAt: now, createdAt: now },
      audience: describeAudience(audience),
      source: { kind: "audience", audience },
      queue: "bulk",
      ...due(core, now),
    })
    .returning(waking(notifications, "plan"));
}

/** What becomes of a read's new entries. A post's `occurrence` is `feed:ID:REVISION:PLACE`. */
export async function postEntries(
  core: Core,
  app: App,
  feed: FeedRow,
  document: FeedDocument,
  unseen: Entry[],
): Promise<Posting> {
  const now = core.now();
  const sentAt = feed.sentAt.filter((at) => at > now - DAY);
  const room = feed.settings.maxPerDay - sentAt.length;
  const inserts: Statement[] = [];
  const posts: FeedPost[] = [];
  let audience: Audience | undefined;
  let payload: WholePayload | undefined;
  for (const [place, entry] of unseen.slice(0, POSTS_LISTED).entries()) {
    const item = toItem(entry, document, app.siteUrl);
    const outcome = outcomeOf(entry, place, room, now);
    const id = outcome === "sent" ? newId("ntf", now) : null;
    posts.push({ title: item.title, link: item.link, seenAt: iso(now), outcome, notificationId: id });
    if (id === null) continue;
    audience ??= await leadWithRarestTag(core, app.id, toAudience(feed.audience));
    payload ??= await wholePayload(core, app, feed.settings.payload).catch(unsendable);
    const message = { ...postMessage(app, payload, item, audience), label: feed.label };
    const occurrence = `feed:${feed.id}:${feed.revision}:${place}`;
    // The newest goes last, and so lies on top.
    inserts.unshift(insertPost(core, app, { id, occurrence, audience, message }));
    sentAt.push(now);
  }
  return { inserts, changes: { sentAt, posts: [...posts, ...feed.posts].slice(0, POSTS_LISTED) } };
}

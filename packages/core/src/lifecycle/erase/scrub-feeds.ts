import { sql } from "drizzle-orm";
import { notifications } from "../../delivery/store/schema.ts";
import { feeds } from "../../features/feeds/schema.ts";
import { bare, startsWith } from "../../platform/sql.ts";
import type { ErasedUser, Erasure } from "./erasure.ts";
import { listHas, withoutItems } from "./json-lists.ts";
import { scrubSelected } from "./scrub-logs.ts";

const USER_IDS = "$.to.userIds";

/** Takes the user out of the app's feeds, and then out of the notifications that those have made. */
export async function scrubFeeds(erasure: Erasure, user: ErasedUser): Promise<void> {
  const { audience, revision } = feeds;
  // The revision stops a post that was made from the earlier row.
  await erasure.commit([
    sql`UPDATE ${feeds} SET ${bare(revision)} = ${revision} + 1,
        ${bare(audience)} = ${withoutItems(audience, USER_IDS, [user.id])}
      WHERE ${feeds.appId} = ${erasure.appId} AND ${listHas(audience, USER_IDS, [user.id])}`,
  ]);
  const { appId, occurrence } = notifications;
  const posts = sql`${appId} = ${erasure.appId} AND ${occurrence} IS NOT NULL AND ${startsWith(occurrence, "feed:")}`;
  await scrubSelected(erasure, posts, { user, endpoints: [] });
}

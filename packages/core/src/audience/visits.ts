import { eq } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { DAY } from "../platform/time.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";

/** For a visit that changed nothing else. It writes one row, and once in 24 hours. */
export async function noteVisit(core: Core, row: SubscriptionRow, country: string | undefined): Promise<void> {
  const now = core.now();
  if (row.inactiveReason !== null || (row.lastSeenAt !== null && row.lastSeenAt > now - DAY)) return;
  await commitOne(
    core,
    core.db.update(subscriptions).set({ lastSeenAt: now, country }).where(eq(subscriptions.id, row.id)),
  );
}

import { and, eq, lte, sql } from "drizzle-orm";
import { findApp } from "../../apps/app.ts";
import { appIsUnfenced } from "../../apps/team-state.ts";
import { rowsInTurns } from "../../apps/turns.ts";
import { failingFeedEmail } from "../../control/emails.ts";
import { type MailEnv, openMailer } from "../../control/mailer.ts";
import { mailOwners } from "../../control/owners.ts";
import { commitOne } from "../../platform/commit.ts";
import type { Control, Core } from "../../platform/core.ts";
import { HOUR } from "../../platform/time.ts";
import { feeds } from "./schema.ts";

const FEEDS_PER_ROUND = 20;
const RETRY = 6 * HOUR;

/** A cron duty: mails the owners once for each lasting failure. Moving `warnAt` on is the lease. */
export async function warnOfFailingFeeds(core: Core, round: number, control: Control, env: MailEnv): Promise<boolean> {
  const { id, appId, label, error, failingSince, warnAt } = feeds;
  const retryAt = core.now() + RETRY;
  const where = and(lte(warnAt, core.now()), appIsUnfenced(appId));
  const claimed = await commitOne(
    core,
    core.db
      .update(feeds)
      .set({ warnAt: retryAt })
      .where(sql`rowid IN (${rowsInTurns({ where, at: warnAt }, FEEDS_PER_ROUND, round)})`)
      .returning({ id, appId, label, error, failingSince }),
  );
  for (const feed of claimed) {
    const mailer = openMailer(control, env);
    const app = await findApp(core, feed.appId);
    const url = `${core.settings.publicUrl}/apps/${feed.appId}/feeds`;
    const settled =
      !mailer ||
      !app ||
      (await mailOwners(control, mailer, app.teamId, (team) => failingFeedEmail(team, app.name, feed, url)));
    const stillClaimed = and(eq(id, feed.id), eq(warnAt, retryAt));
    if (settled) await commitOne(core, core.db.update(feeds).set({ warnAt: null }).where(stillClaimed));
  }
  return claimed.length === FEEDS_PER_ROUND;
}

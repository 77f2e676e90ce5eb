import { type Counts, Outcome } from "@shirase/contract/notifications";
import type { Conversions } from "@shirase/contract/reports";
import type { Proportion } from "@shirase/contract/statistics";
import { eq } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import { readConversions } from "../../delivery/log/reactions.ts";
import { variantCounts } from "../../delivery/store/variant-schema.ts";
import type { Core } from "../../platform/core.ts";

export interface MeasuredVariant {
  name: string;
  counts: Counts;
  conversions: Conversions;
  /** What the variants are compared by. */
  measure: Proportion;
}

const NO_COUNTS = { pending: 0, sent: 0, failed: 0, gone: 0, skipped: 0, missed: 0, displayed: 0, clicked: 0 };

export async function readVariants(core: Core, id: string, { experiment, goal }: Message): Promise<MeasuredVariant[]> {
  const rows = await core.db.select().from(variantCounts).where(eq(variantCounts.notificationId, id));
  const stored = new Map(rows.map(({ notificationId: _id, appId: _app, variant, ...counts }) => [variant, counts]));
  const credited = await readConversions(core, id);
  return (experiment?.variants ?? []).map(({ name }, index) => {
    const own = stored.get(index) ?? NO_COUNTS;
    const counts = { targeted: Outcome.options.reduce((sum, outcome) => sum + own[outcome], 0), ...own };
    const { reachedGoal, ...conversions } = credited.get(index) ?? { count: 0, value: {}, reachedGoal: 0 };
    // A click can be counted before its batch is recorded as sent.
    const successes = Math.min(goal === undefined ? counts.clicked : reachedGoal, counts.sent);
    return { name, counts, conversions, measure: { successes, trials: counts.sent } };
  });
}

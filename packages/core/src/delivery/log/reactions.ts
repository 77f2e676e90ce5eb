import type { Conversions, Reactions } from "@shirase/contract/reports";
import { and, desc, eq, ne } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { sumAmounts } from "../store/amounts.ts";
import { conversions, reactions } from "../store/result-schema.ts";

export type VariantConversions = Conversions & { reachedGoal: number };

/** By the index of the variant. One with no conversion is missing. */
export async function readConversions(core: Core, notificationId: string): Promise<Map<number, VariantConversions>> {
  const rows = await core.db.select().from(conversions).where(eq(conversions.notificationId, notificationId));
  return new Map(
    rows.map(({ variant, count, reachedGoal, value }) => [variant, { count, reachedGoal, value: sumAmounts([value]) }]),
  );
}

export function sumConversions(all: Conversions[]): Conversions {
  return { count: all.reduce((sum, { count }) => sum + count, 0), value: sumAmounts(all.map(({ value }) => value)) };
}

export async function readReactions(core: Core, notificationId: string): Promise<Reactions> {
  const { action, count } = reactions;
  const [byVariant, buttons] = await Promise.all([
    readConversions(core, notificationId),
    core.db
      .select({ action, clicked: count })
      .from(reactions)
      .where(and(eq(reactions.notificationId, notificationId), ne(action, "")))
      .orderBy(desc(count), action),
  ]);
  return { conversions: sumConversions([...byVariant.values()]), buttons };
}

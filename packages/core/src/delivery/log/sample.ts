import { eq } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { among, chunked } from "../../platform/sql.ts";
import { type Delivery, unpackDeliveries } from "../store/deliveries.ts";
import { batches } from "../store/schema.ts";

/** Of a larger send, so many batches are read, from all through it. Each request reads them again. */
const SAMPLED_BATCHES = 100;
/** Other teams' queries run between these steps. */
const BATCHES_PER_STEP = 10;

/** Shows `visit` each of a notification's deliveries or, where it gives `sampled`, a part of them. */
export async function sampleDeliveries(
  core: Core,
  notificationId: string,
  visit: (delivery: Delivery) => void,
): Promise<{ sampled: boolean }> {
  const all = await core.db.select({ id: batches.id }).from(batches).where(eq(batches.notificationId, notificationId));
  const stride = Math.ceil(all.length / SAMPLED_BATCHES);
  const sample = all.flatMap(({ id }, index) => (index % stride === 0 ? id : []));
  for (const ids of chunked(sample, BATCHES_PER_STEP)) {
    const rows = await core.db
      .select({ deliveries: batches.deliveries, createdAt: batches.createdAt })
      .from(batches)
      .where(among(batches.id, ids));
    for (const { deliveries, createdAt } of rows) unpackDeliveries(deliveries, createdAt).forEach(visit);
  }
  return { sampled: stride > 1 };
}

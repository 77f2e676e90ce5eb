import { notFound } from "@shirase/contract/errors";
import type { SkipReasons } from "@shirase/contract/notifications";
import { explain, type ReasonCode } from "@shirase/contract/reasons";
import { and, eq } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Core } from "../../platform/core.ts";
import { notifications } from "../store/schema.ts";
import { sampleDeliveries } from "./sample.ts";

/** Worked out from the log, so that a send writes nothing for it. */
export async function countSkipReasons(core: Core, app: App, id: string): Promise<SkipReasons> {
  const [row] = await core.db
    .select({ skipped: notifications.skipped })
    .from(notifications)
    .where(and(eq(notifications.id, id), eq(notifications.appId, app.id)));
  if (!row) throw notFound("notification");
  if (row.skipped === 0) return { data: [], sampled: false };

  const counts = new Map<ReasonCode, number>();
  const { sampled } = await sampleDeliveries(core, id, ({ outcome, code }) => {
    if (outcome === "skipped") counts.set(code, (counts.get(code) ?? 0) + 1);
  });
  const scale = sampled ? row.skipped / [...counts.values()].reduce((sum, count) => sum + count, 0) : 1;
  const data = [...counts].map(([code, count]) => ({ code, ...explain(code), count: Math.round(count * scale) }));
  return { data: data.sort((a, b) => b.count - a.count), sampled };
}

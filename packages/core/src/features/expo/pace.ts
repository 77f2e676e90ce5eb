import { sql } from "drizzle-orm";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { bare } from "../../platform/sql.ts";
import { expoPace } from "./schema.ts";

interface Booking {
  at: number;
  granted: 0 | 1;
}

/** 500 a second, which leaves room under Expo's 600 for requests that the network bunches up. */
const MS_PER_PUSH = 2;
/** A longer wait would hold a connection, and eat into the lease's margin. */
export const MAX_WAIT = 1000;

/** Books the rate for some pushes. Gives when they may go out, and whether that is soon enough to wait for. */
export async function bookRate(core: Core, appId: string, pushes: number): Promise<{ at: number; granted: boolean }> {
  const now = core.now();
  const cost = pushes * MS_PER_PUSH;
  const { bookedUntil, queuedUntil } = expoPace;
  const full = sql`${bookedUntil} > ${now + MAX_WAIT}`;
  const writes = [
    sql<Booking>`UPDATE ${expoPace} SET ${bare(queuedUntil)} = max(${queuedUntil}, ${bookedUntil}) + ${cost}
      WHERE ${expoPace.appId} = ${appId} AND ${full}
      RETURNING ${queuedUntil} - ${cost} AS at, false AS granted`,
    sql<Booking>`INSERT INTO ${expoPace} (${bare(expoPace.appId, bookedUntil, queuedUntil)})
      VALUES (${appId}, ${now + cost}, 0)
      ON CONFLICT DO UPDATE SET ${bare(bookedUntil)} = max(${bookedUntil}, ${now}) + ${cost} WHERE NOT ${full}
      RETURNING ${bookedUntil} - ${cost} AS at, true AS granted`,
  ];
  const [booking] = writes.flatMap((await transact(core, writes)).rows) as [Booking];
  return { at: booking.at, granted: booking.granted === 1 };
}

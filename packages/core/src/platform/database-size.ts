import { sql } from "drizzle-orm";
import type { Core } from "./core.ts";

/** D1 reports it with every result. */
export async function databaseBytes(core: Core): Promise<number> {
  return (await core.db.run(sql`SELECT 1`)).meta.size_after;
}

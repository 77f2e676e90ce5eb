import { and, eq } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { among } from "../platform/sql.ts";
import { users } from "./schema.ts";

/** The ids that no user of the app has. */
export async function unknownUserIds(core: Core, appId: string, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const rows = await core.db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.appId, appId), among(users.id, ids)));
  const known = new Set(rows.map(({ id }) => id));
  return [...new Set(ids)].filter((id) => !known.has(id));
}

import { type AppAction, ROUTINE_ACTIONS } from "@shirase/contract/audit-actions";
import { sql } from "drizzle-orm";
import { appendEntry, type Entry } from "../platform/audit.ts";
import { type Statement, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { isFullError } from "../platform/database-size.ts";
import { appAudit, apps } from "./schema.ts";

/**
 * The statements that record a change in an app, for the transaction that makes it. There are none for what the
 * system does, or for a key's routine work.
 */
export function audit(core: Core, appId: string, action: AppAction, entry: Entry = {}): Statement[] {
  const routine = action in ROUTINE_ACTIONS;
  if (!("id" in core.actor) || (routine && core.actor.type === "key")) return [];
  const teamId = sql`(SELECT ${apps.teamId} FROM ${apps} WHERE ${apps.id} = ${appId})`;
  return appendEntry(core, appAudit, {
    target: appId,
    ...(routine && { once: true }),
    ...entry,
    teamId,
    appId,
    action,
  });
}

/** Every page asks, so that none can be had unrecorded by its cursor. A full database must not keep a team's data in. */
export async function auditExport(core: Core, appId: string, action: AppAction): Promise<void> {
  await transact(core, audit(core, appId, action, { once: true })).catch((error: unknown) => {
    if (!isFullError(error)) throw error;
    core.log("warn", "audit.unrecorded", { appId, action });
  });
}

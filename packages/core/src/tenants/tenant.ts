import { type AppSettings, DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import type { PlanName } from "@shirase/contract/plans";
import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { apps, teams } from "./schema.ts";

type TenantRow = typeof apps.$inferSelect & { plan: PlanName; suspendedAt: number | null };

/** An app with its team's plan. Functions that take one keep to that app's data. */
export interface Tenant extends TenantRow {
  settings: AppSettings;
}

/** Select these from `apps` joined to `teams`, and pass the row to `toTenant`. */
export const tenantColumns = { ...getTableColumns(apps), plan: teams.plan, suspendedAt: teams.suspendedAt };

export function toTenant(row: TenantRow): Tenant {
  return { ...row, settings: { ...DEFAULT_APP_SETTINGS, ...row.settings } };
}

export async function findTenant(core: Core, appId: string): Promise<Tenant | undefined> {
  const [row] = await core.db
    .select(tenantColumns)
    .from(apps)
    .innerJoin(teams, eq(teams.id, apps.teamId))
    .where(and(eq(apps.id, appId), isNull(apps.deletedAt)));
  return row && toTenant(row);
}

import { type AppSettings, DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import type { PlanName } from "@shirase/contract/plans";
import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { apps, teams } from "./schema.ts";

type AppRow = typeof apps.$inferSelect & { plan: PlanName; suspendedAt: number | null };

/** An app with its team's plan. Functions that take one keep to that app's data. */
export interface App extends AppRow {
  settings: AppSettings;
}

/** Select these from `apps` joined to `teams`, and pass the row to `toApp`. */
export const appColumns = { ...getTableColumns(apps), plan: teams.plan, suspendedAt: teams.suspendedAt };

export function toApp(row: AppRow): App {
  return { ...row, settings: { ...DEFAULT_APP_SETTINGS, ...row.settings } };
}

export async function findApp(core: Core, appId: string): Promise<App | undefined> {
  const [row] = await core.db
    .select(appColumns)
    .from(apps)
    .innerJoin(teams, eq(teams.id, apps.teamId))
    .where(and(eq(apps.id, appId), isNull(apps.deletedAt)));
  return row && toApp(row);
}

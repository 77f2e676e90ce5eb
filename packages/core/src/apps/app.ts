import { type AppSettings, DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import type { ShiraseError } from "@shirase/contract/errors";
import { PLANS, type PlanLimits, type PlanName } from "@shirase/contract/plans";
import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { teamSuspended } from "../control/teams.ts";
import { type Core, openDatabase, type Services } from "../platform/core.ts";
import { storageFull } from "../platform/database-size.ts";
import { cronRuns, teamStates } from "../platform/schema.ts";
import { apps } from "./schema.ts";

type TeamState = typeof teamStates.$inferSelect;
type AppRow = typeof apps.$inferSelect &
  Pick<TeamState, "plan" | "limits" | "suspendedAt" | "suspensionReason" | "movedTo"> & {
    team: number;
    databaseFull: boolean | null;
  };

/** An app with its team's plan. Functions that take one keep to that app's data. */
export interface App extends AppRow {
  settings: AppSettings;
  limits: PlanLimits;
}

declare module "../platform/core.ts" {
  interface Plugins {
    /** The zone of these users has changed or, with none named, the app's own. */
    zonesChanged(core: Core, app: App, userIds?: string[]): Promise<void>;
  }
}

/** Select these from `apps` joined to `teamStates` on `ofTeam`, and pass the row to `toApp`. */
export const appColumns = {
  ...getTableColumns(apps),
  plan: teamStates.plan,
  limits: teamStates.limits,
  suspendedAt: teamStates.suspendedAt,
  suspensionReason: teamStates.suspensionReason,
  team: teamStates.number,
  movedTo: teamStates.movedTo,
  databaseFull: sql`(SELECT ${cronRuns.nearlyFull} FROM ${cronRuns})`.mapWith(cronRuns.nearlyFull),
};

export const ofTeam = eq(teamStates.id, apps.teamId);

export function limitsOf({ plan, limits }: Pick<TeamState, "plan" | "limits">): PlanLimits {
  return limits ?? PLANS[plan as PlanName];
}

export function toApp(row: AppRow): App {
  return { ...row, limits: limitsOf(row), settings: { ...DEFAULT_APP_SETTINGS, ...row.settings } };
}

export async function findApp(core: Core, appId: string): Promise<App | undefined> {
  const row = await core.db
    .select(appColumns)
    .from(apps)
    .innerJoin(teamStates, ofTeam)
    .where(and(eq(apps.id, appId), isNull(apps.deletedAt)))
    .get();
  return row && toApp(row);
}

/** Finds something of an app's, starting in `database` and following its team's moves. Gives a handle on that team too. */
export async function findInTeam<Found extends { app: AppRow }>(
  services: Services,
  database: number,
  find: (core: Core) => Promise<Found | undefined>,
): Promise<(Omit<Found, "app"> & { core: Core; app: App }) | undefined> {
  const core = openDatabase(services, database);
  const found = await find(core);
  if (found?.app.movedTo) return findInTeam(services, found.app.movedTo, find);
  return found && { ...found, core: { ...core, team: found.app.team }, app: toApp(found.app) };
}

/** Why the app may only read, stop and delete for now, if that is so. The operator's reason is not for a site's visitors. */
export function restrictionOf(app: App, trusted = false): ShiraseError | undefined {
  if (app.suspendedAt === null) return app.databaseFull ? storageFull() : undefined;
  return teamSuspended(
    "This team is suspended, and can only read, stop and delete.",
    trusted ? app.suspensionReason : null,
  );
}

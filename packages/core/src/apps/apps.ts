import { type AppChange, type AppInput, type App as AppResponse, DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import { notFound } from "@shirase/contract/errors";
import { generateVapidKeys } from "@shirase/webpush";
import { and, eq, isNull, like, notExists, sql } from "drizzle-orm";
import { addEntries, removeEntries } from "../control/directory.ts";
import { readLimits } from "../control/plans.ts";
import { readTeamRow } from "../control/teams.ts";
import { commit, ensure } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { storageFull } from "../platform/database-size.ts";
import { idPrefix, idSuffixOf } from "../platform/ids.ts";
import { cronRuns } from "../platform/schema.ts";
import { DAY, iso } from "../platform/time.ts";
import { mintKey } from "./api-keys.ts";
import { type App, findApp } from "./app.ts";
import { audit } from "./audit.ts";
import { newIdentitySecret } from "./identity.ts";
import { watchLimit } from "./limit-levels.ts";
import { apiKeys, apps, vapidKeys } from "./schema.ts";
import { syncTeam } from "./team-state.ts";
import { appsOf, planLimitExceeded } from "./usage.ts";
import { sealVapidKeys } from "./vapid-keys.ts";

export function toAppResponse({
  id,
  teamId,
  name,
  siteUrl,
  settings,
  sealedExpoAccessToken,
  createdAt,
}: App): AppResponse {
  return {
    id,
    teamId,
    name,
    siteUrl,
    ...settings,
    hasExpoAccessToken: sealedExpoAccessToken !== null,
    createdAt: iso(createdAt),
  };
}

async function reload(core: Core, appId: string): Promise<App> {
  const app = await findApp(core, appId);
  if (!app) throw notFound("app");
  return app;
}

/**
 * A new app comes with its VAPID pair, its identity secret and a public key for the snippet.
 * A repeat with the same `idempotencyKey` and input gives the app that the first request made.
 */
export async function createApp(
  control: Control,
  teamId: string,
  { name, siteUrl }: AppInput,
  idempotencyKey: string = crypto.randomUUID(),
): Promise<App> {
  const team = await readTeamRow(control, teamId);
  const payer = { teamId, plan: team.plan, limits: await readLimits(control, team) };
  const core = await syncTeam(control, team);
  const createdAt = core.now();
  const suffix = await idSuffixOf([teamId, idempotencyKey, name, siteUrl]);
  const id = idPrefix("app", createdAt) + suffix;
  const repeated = core.db
    .select({ id: apps.id })
    .from(apps)
    .where(and(eq(apps.teamId, teamId), isNull(apps.deletedAt), like(apps.id, `%${suffix}`)));
  const vapidKey = await sealVapidKeys(core, id, await generateVapidKeys());
  const sealedIdentitySecret = await core.keyring.seal(id, newIdentitySecret());
  const snippetKey = await mintKey(core, id, { name: "Snippet", scope: "subscribe_only" });
  const limit = payer.limits.apps;
  const entries = [id, snippetKey.digest];
  await addEntries(control, teamId, entries);

  const { ok, failedGuard } = await commit(core, [
    ensure("firstRequest", notExists(repeated)),
    ensure("databaseHasRoom", sql`NOT EXISTS (SELECT 1 FROM ${cronRuns} WHERE ${cronRuns.nearlyFull})`),
    ...(limit === null ? [] : [ensure("appLimit", sql`${appsOf(teamId)} < ${limit}`)]),
    core.db.insert(apps).values({
      id,
      teamId,
      name,
      siteUrl,
      sealedIdentitySecret,
      vapidKeyId: vapidKey.id,
      inboxPruneAt: createdAt + DEFAULT_APP_SETTINGS.inboxRetentionDays * DAY,
      createdAt,
    }),
    core.db.insert(vapidKeys).values(vapidKey),
    core.db.insert(apiKeys).values(snippetKey.row),
    ...audit(core, id, "app.created", { detail: name }),
    ...watchLimit(payer, "apps", appsOf(teamId)),
  ]);
  if (ok) return reload(core, id);
  const [earlier] = await repeated;
  // A repeat within the same millisecond has the very same id.
  await removeEntries(
    control,
    entries.filter((entry) => entry !== earlier?.id),
  );
  if (failedGuard === "databaseHasRoom") throw storageFull();
  if (!earlier) throw planLimitExceeded(payer, "apps");
  return reload(core, earlier.id);
}

export async function changeApp(core: Core, app: App, { name, siteUrl, ...settings }: AppChange): Promise<App> {
  // Each setting is written on its own, so that two changes at once both hold.
  const merged = Object.entries(settings).reduce(
    (json, [setting, value]) => sql`json_set(${json}, ${`$.${setting}`}, json(${JSON.stringify(value)}))`,
    sql`${apps.settings}`,
  );
  const inboxPruneAt = settings.inboxRetentionDays === undefined ? undefined : core.now();
  const before: Record<string, unknown> = toAppResponse(app);
  const differing = Object.entries({ name, siteUrl, ...settings }).flatMap(([field, value]) =>
    value === undefined || JSON.stringify(value) === JSON.stringify(before[field]) ? [] : field,
  );
  await commit(core, [
    core.db.update(apps).set({ name, siteUrl, settings: merged, inboxPruneAt }).where(eq(apps.id, app.id)),
    ...(differing.length > 0 ? audit(core, app.id, "app.changed", { detail: differing.join(", ") }) : []),
  ]);
  const changed = await reload(core, app.id);
  if (changed.settings.timezone !== app.settings.timezone) await core.plugins.zonesChanged(core, changed);
  return changed;
}

import type { ApiKey, CreatedKey, KeyInput, Scope } from "@shirase/contract/apps";
import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { and, desc, eq, inArray, isNull, lt, sql } from "drizzle-orm";
import { commit, commitOne, ensure } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { randomToken, sha256 } from "../platform/secrets.ts";
import { iso, MINUTE } from "../platform/time.ts";
import { type App, appColumns, toApp } from "./app.ts";
import { apiKeys, apps, teams } from "./schema.ts";

type KeyRow = typeof apiKeys.$inferSelect;

/** Lower, and a busy key costs a write on many requests. */
const LAST_USE_PRECISION = MINUTE;
const HINT_LENGTH = 8;

function toApiKey({ id, name, scope, hint, createdAt, lastUsedAt }: KeyRow): ApiKey {
  return { id, name, scope, hint, createdAt: iso(createdAt), lastUsedAt: iso(lastUsedAt) };
}

export async function mintKey(
  core: Core,
  appId: string,
  { name, scope }: KeyInput,
): Promise<{ key: string; row: KeyRow }> {
  const isPublic = scope === "subscribe_only";
  const key = `${isPublic ? "pk" : "sk"}_${randomToken(24)}`;
  const digest = await sha256(key);
  const createdAt = core.now();
  const row = {
    id: newId("key", createdAt),
    appId,
    name,
    scope,
    hash: await core.keyring.sign("api-key", digest),
    sealedDigest: await core.keyring.seal(appId, digest),
    // A public key stands in the customer's pages anyway, and the dashboard fills it into the snippet.
    hint: isPublic ? key : `${key.slice(0, HINT_LENGTH)}…`,
    createdAt,
    lastUsedAt: null,
  };
  return { key, row };
}

export async function createKey(core: Core, app: App, input: KeyInput): Promise<CreatedKey> {
  const { key, row } = await mintKey(core, app.id, input);
  const { ok } = await commit(core, [
    ensure("keyLimit", sql`(SELECT count(*) FROM apiKeys WHERE appId = ${app.id}) < ${LIMITS.keysPerApp}`),
    core.db.insert(apiKeys).values(row),
  ]);
  if (!ok) throw new ShiraseError("INVALID_INPUT", `An app can have ${LIMITS.keysPerApp} keys. Revoke one first.`);
  return { ...toApiKey(row), key };
}

export async function listKeys(core: Core, app: App, { limit, cursor }: PageQuery): Promise<Page<ApiKey>> {
  const rows = await core.db
    .select()
    .from(apiKeys)
    .where(and(eq(apiKeys.appId, app.id), lt(apiKeys.id, idCursor("key", cursor))))
    .orderBy(desc(apiKeys.id))
    .limit(limit + 1);
  return toPage(rows.map(toApiKey), limit);
}

export async function revokeKey(core: Core, app: App, id: string): Promise<void> {
  const named = and(eq(apiKeys.appId, app.id), eq(apiKeys.id, id));
  const deleted = await commitOne(core, core.db.delete(apiKeys).where(named).returning({ id: apiKeys.id }));
  if (deleted.length === 0) throw notFound("API key");
}

/** Asks D1 every time, so that a revoked key stops working at once. */
export async function useKey(core: Core, key: string): Promise<{ app: App; scope: Scope }> {
  const hashes = await core.keyring.signAll("api-key", await sha256(key));
  const [found] = await core.db
    .select({ app: appColumns, id: apiKeys.id, scope: apiKeys.scope, lastUsedAt: apiKeys.lastUsedAt })
    .from(apiKeys)
    .innerJoin(apps, eq(apps.id, apiKeys.appId))
    .innerJoin(teams, eq(teams.id, apps.teamId))
    .where(and(inArray(apiKeys.hash, hashes), isNull(apps.deletedAt)));
  if (!found)
    throw new ShiraseError("INVALID_API_KEY", "This API key is unknown or revoked. Make a new one in the dashboard.");

  const now = core.now();
  if (now - (found.lastUsedAt ?? 0) > LAST_USE_PRECISION) {
    await commitOne(core, core.db.update(apiKeys).set({ lastUsedAt: now }).where(eq(apiKeys.id, found.id)));
  }
  return { app: toApp(found.app), scope: found.scope };
}

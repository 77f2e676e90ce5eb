import { ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { PLANS } from "@shirase/contract/plans";
import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import type { ImportedVapidKey, VapidKey, VapidKeyInput } from "@shirase/contract/vapid-keys";
import { generateVapidKeys, type VapidKeys } from "@shirase/webpush";
import type { SQL } from "drizzle-orm";
import { eq, sql } from "drizzle-orm";
import { commit, ensure } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { iso } from "../platform/time.ts";
import type { App } from "./app.ts";
import { vapidKeys } from "./schema.ts";
import { subscribersOf } from "./usage.ts";
import { readVapidKeys } from "./vapid-key-forms.ts";

export type VapidKeyRow = typeof vapidKeys.$inferSelect;

/** Higher, and one statement holds D1's only thread for long. Lower, and a large app runs out of queries. */
const ADOPTION_STEP = 10_000;

export async function sealVapidKeys(core: Core, appId: string, keys: VapidKeys): Promise<VapidKeyRow> {
  const createdAt = core.now();
  const sealedPrivateKey = await core.keyring.seal(appId, keys.privateKey);
  return {
    id: newId("vap", createdAt),
    appId,
    publicKey: keys.publicKey,
    sealedPrivateKey,
    importedAt: null,
    createdAt,
  };
}

export async function unsealVapidKeys(core: Core, row: VapidKeyRow): Promise<VapidKeys> {
  return { publicKey: row.publicKey, privateKey: await core.keyring.unseal(row.appId, row.sealedPrivateKey) };
}

export async function readVapidPublicKey(core: Core, app: App): Promise<VapidPublicKey> {
  const { publicKey, subscribers } = await core.db.get<{ publicKey: string; subscribers: number }>(
    sql`SELECT publicKey, ${subscribersOf(app.teamId)} AS subscribers FROM vapidKeys WHERE id = ${app.vapidKeyId}`,
  );
  return { publicKey, acceptsSubscribers: subscribers < (PLANS[app.plan].subscribers ?? Number.POSITIVE_INFINITY) };
}

/** An app has few keys, so they are one page: the current one, then the newest first. */
export async function listVapidKeys(core: Core, app: App): Promise<Page<VapidKey>> {
  const rows = await core.db.all<VapidKeyRow & { subscribers: number }>(sql`
    SELECT id, publicKey, importedAt, createdAt,
      (SELECT total(active) FROM audienceCounts WHERE appId = ${app.id} AND vapidKeyId = vapidKeys.id) AS subscribers
    FROM vapidKeys WHERE appId = ${app.id} ORDER BY id = ${app.vapidKeyId} DESC, rowid DESC`);
  const data = rows.map(({ id, publicKey, importedAt, subscribers, createdAt }) => ({
    id,
    publicKey,
    current: id === app.vapidKeyId,
    imported: importedAt !== null,
    subscribers,
    createdAt: iso(createdAt),
  }));
  return { data, nextCursor: null };
}

/** The current pair comes last, so that importing them in order leaves it current. */
export async function exportVapidKeys(core: Core, app: App): Promise<Page<VapidKeys>> {
  const rows = await core.db
    .select()
    .from(vapidKeys)
    .where(eq(vapidKeys.appId, app.id))
    .orderBy(eq(vapidKeys.id, app.vapidKeyId), sql`rowid`);
  return { data: await Promise.all(rows.map((row) => unsealVapidKeys(core, row))), nextCursor: null };
}

/** The earlier keys stay, since a push service accepts a device's pushes only under the key that it subscribed with. */
async function makeCurrent(core: Core, row: VapidKeyRow): Promise<void> {
  const { appId, publicKey } = row;
  const { ok } = await commit(core, [
    core.db
      .insert(vapidKeys)
      .values(row)
      .onConflictDoUpdate({
        target: [vapidKeys.appId, vapidKeys.publicKey],
        set: { importedAt: sql`iif(importedAt IS NULL, NULL, excluded.importedAt)` },
      }),
    ensure("keyLimit", sql`(SELECT count(*) FROM vapidKeys WHERE appId = ${appId}) <= ${LIMITS.keysPerApp}`),
    sql`UPDATE apps SET vapidKeyId = (SELECT id FROM vapidKeys WHERE appId = ${appId} AND publicKey = ${publicKey}) WHERE id = ${appId}`,
  ]);
  if (!ok) throw new ShiraseError("INVALID_INPUT", `An app can have ${LIMITS.keysPerApp} VAPID keys.`);
}

export async function rotateVapidKey(core: Core, app: App): Promise<{ publicKey: string }> {
  const row = await sealVapidKeys(core, app.id, await generateVapidKeys());
  await makeCurrent(core, row);
  return { publicKey: row.publicKey };
}

/**
 * A device that still runs another provider's worker cannot have subscribed with a key that was made here: it was
 * imported ahead of its key. This moves all such to the imported key. If it is cut short, the same request finishes it.
 */
async function adoptEarlyImports(core: Core, appId: string, publicKey: string): Promise<number> {
  const ofApp = sql`SELECT id FROM vapidKeys WHERE appId = ${appId}`;
  const imported = sql`${ofApp} AND publicKey = ${publicKey} AND importedAt IS NOT NULL`;
  let adopted = 0;
  for (let after: number | null = 0; after !== null; ) {
    const step: SQL = sql`SELECT id FROM subscriptions WHERE appId = ${appId} AND id > ${after} ORDER BY id LIMIT ${ADOPTION_STEP}`;
    const early = sql`id IN (${step}) AND format <> 'declarative' AND deviceId IS NULL
      AND vapidKeyId IN (${ofApp} AND importedAt IS NULL) AND EXISTS (${imported})`;
    const count = sql<{
      last: number | null;
      moved: number;
    }>`SELECT (SELECT max(id) FROM (${step})) AS last, count(*) AS moved FROM subscriptions WHERE ${early}`;
    const { rows } = await commit(core, [
      count,
      sql`UPDATE subscriptions SET vapidKeyId = (${imported}), revision = revision + 1 WHERE ${early}`,
    ]);
    const { last = null, moved = 0 } = rows(count)[0] ?? {};
    adopted += moved;
    after = last;
  }
  return adopted;
}

export async function importVapidKey(core: Core, app: App, input: VapidKeyInput): Promise<ImportedVapidKey> {
  const keys = await readVapidKeys(input);
  const { publicKey } = keys;
  if (input.dryRun) return { publicKey, adopted: 0 };
  await makeCurrent(core, { ...(await sealVapidKeys(core, app.id, keys)), importedAt: core.now() });
  return { publicKey, adopted: await adoptEarlyImports(core, app.id, publicKey) };
}

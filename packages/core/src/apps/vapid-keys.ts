import { ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import type { VapidKey } from "@shirase/contract/vapid-keys";
import { generateVapidKeys, type VapidKeys } from "@shirase/webpush";
import { and, desc, eq, ne, sql } from "drizzle-orm";
import { WROTE } from "../platform/audit.ts";
import { commit, ensure } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { excluded } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import type { App } from "./app.ts";
import { audit, auditExport } from "./audit.ts";
import { apps, audienceCounts, vapidKeys } from "./schema.ts";
import { subscribersOf } from "./usage.ts";

export type VapidKeyRow = typeof vapidKeys.$inferSelect;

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
    sql`SELECT ${vapidKeys.publicKey}, ${subscribersOf(app.teamId)} AS subscribers
        FROM ${vapidKeys} WHERE ${vapidKeys.id} = ${app.vapidKeyId}`,
  );
  return { publicKey, acceptsSubscribers: subscribers < (app.limits.subscribers ?? Number.POSITIVE_INFINITY) };
}

/** An app has few keys, so they are one page: the current one, then the newest first. */
export async function listVapidKeys(core: Core, app: App): Promise<Page<VapidKey>> {
  const { id, publicKey, importedAt, createdAt } = vapidKeys;
  const onKey = and(eq(audienceCounts.appId, app.id), eq(audienceCounts.vapidKeyId, id));
  const rows = await core.db
    .select({ id, publicKey, importedAt, createdAt, subscribers: sql<number>`total(${audienceCounts.active})` })
    .from(vapidKeys)
    .leftJoin(audienceCounts, onKey)
    .where(eq(vapidKeys.appId, app.id))
    .groupBy(id)
    .orderBy(desc(eq(id, app.vapidKeyId)), desc(sql`${vapidKeys}.rowid`));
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
  await auditExport(core, app.id, "vapid_keys.exported");
  const rows = await core.db
    .select()
    .from(vapidKeys)
    .where(eq(vapidKeys.appId, app.id))
    .orderBy(eq(vapidKeys.id, app.vapidKeyId), sql`rowid`);
  return { data: await Promise.all(rows.map((row) => unsealVapidKeys(core, row))), nextCursor: null };
}

/** The earlier keys stay, since a push service accepts a device's pushes only under the key that it subscribed with. */
export async function makeCurrent(core: Core, row: VapidKeyRow): Promise<void> {
  const ofApp = eq(vapidKeys.appId, row.appId);
  const keyId = sql`(SELECT ${vapidKeys.id} FROM ${vapidKeys} WHERE ${ofApp} AND ${vapidKeys.publicKey} = ${row.publicKey})`;
  const { ok } = await commit(core, [
    core.db
      .insert(vapidKeys)
      .values(row)
      .onConflictDoUpdate({
        target: [vapidKeys.appId, vapidKeys.publicKey],
        set: { importedAt: sql`iif(${vapidKeys.importedAt} IS NULL, NULL, ${excluded(vapidKeys.importedAt)})` },
      }),
    ensure("keyLimit", sql`(SELECT count(*) FROM ${vapidKeys} WHERE ${ofApp}) <= ${LIMITS.keysPerApp}`),
    core.db
      .update(apps)
      .set({ vapidKeyId: keyId })
      .where(and(eq(apps.id, row.appId), ne(apps.vapidKeyId, keyId))),
    ...audit(core, row.appId, row.importedAt ? "vapid_key.imported" : "vapid_key.rotated", {
      detail: row.publicKey,
      when: WROTE,
    }),
  ]);
  if (!ok) throw new ShiraseError("INVALID_INPUT", `An app can have ${LIMITS.keysPerApp} VAPID keys.`);
}

export async function rotateVapidKey(core: Core, app: App): Promise<{ publicKey: string }> {
  const row = await sealVapidKeys(core, app.id, await generateVapidKeys());
  await makeCurrent(core, row);
  return { publicKey: row.publicKey };
}

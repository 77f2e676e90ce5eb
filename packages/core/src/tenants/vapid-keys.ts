import { PLANS } from "@shirase/contract/plans";
import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import type { VapidKeys } from "@shirase/webpush";
import { sql } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import type { vapidKeys } from "./schema.ts";
import type { Tenant } from "./tenant.ts";
import { subscribersOf } from "./usage.ts";

export type VapidKeyRow = typeof vapidKeys.$inferSelect;

export async function sealVapidKeys(core: Core, appId: string, keys: VapidKeys): Promise<VapidKeyRow> {
  const createdAt = core.now();
  const sealedPrivateKey = await core.keyring.seal(appId, keys.privateKey);
  return { id: newId("vap", createdAt), appId, publicKey: keys.publicKey, sealedPrivateKey, createdAt };
}

export async function unsealVapidKeys(core: Core, row: VapidKeyRow): Promise<VapidKeys> {
  return { publicKey: row.publicKey, privateKey: await core.keyring.unseal(row.appId, row.sealedPrivateKey) };
}

export async function readVapidPublicKey(core: Core, app: Tenant): Promise<VapidPublicKey> {
  const { publicKey, subscribers } = await core.db.get<{ publicKey: string; subscribers: number }>(
    sql`SELECT publicKey, ${subscribersOf(app.teamId)} AS subscribers FROM vapidKeys WHERE id = ${app.vapidKeyId}`,
  );
  return { publicKey, acceptsSubscribers: subscribers < (PLANS[app.plan].subscribers ?? Number.POSITIVE_INFINITY) };
}

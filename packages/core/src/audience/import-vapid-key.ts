import { fieldError } from "@shirase/contract/errors";
import type { ImportedVapidKey, VapidKeyInput } from "@shirase/contract/vapid-keys";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { vapidKeys } from "../apps/schema.ts";
import { readVapidKeys } from "../apps/vapid-key-forms.ts";
import { makeCurrent, sealVapidKeys } from "../apps/vapid-keys.ts";
import { commit } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toBase64Url } from "../platform/secrets.ts";
import { among, bare } from "../platform/sql.ts";
import { subscriptions } from "./schema.ts";

/** Higher, and one statement holds D1's only thread for long. Lower, and a large app runs out of queries. */
const ADOPTION_STEP = 10_000;

/** A row stored by 0.1.0 has no such flag. There, a device that still runs another provider's worker was imported. */
const KEY_IS_ASSUMED = sql`coalesce(${subscriptions.vapidKeyAssumed},
  ${subscriptions.format} <> 'declarative' AND ${subscriptions.deviceId} IS NULL)`;

/** Moves the devices whose key is only assumed. If it is cut short, the same request finishes it. */
async function adopt(core: Core, appId: string, fromKeyIds: string[], toKeyId: string): Promise<number> {
  const { id, vapidKeyId, revision } = subscriptions;
  let adopted = 0;
  for (let after: number | null = 0; after !== null; ) {
    const step: SQL = sql`SELECT ${id} FROM ${subscriptions}
      WHERE ${subscriptions.appId} = ${appId} AND ${id} > ${after} ORDER BY ${id} LIMIT ${ADOPTION_STEP}`;
    const misplaced = sql`${id} IN (${step}) AND ${KEY_IS_ASSUMED} AND ${among(vapidKeyId, fromKeyIds)}`;
    const progress = sql<{ last: number | null; moved: number }>`
      SELECT (SELECT max(${bare(id)}) FROM (${step})) AS last, count(*) AS moved
      FROM ${subscriptions} WHERE ${misplaced}`;
    const move = core.db
      .update(subscriptions)
      .set({ vapidKeyId: toKeyId, revision: sql`${revision} + 1` })
      .where(misplaced);
    const { last = null, moved = 0 } = (await commit(core, [progress, move])).rows(progress)[0] ?? {};
    adopted += moved;
    after = last;
  }
  return adopted;
}

async function idOfKey(core: Core, appId: string, publicKey: string): Promise<string> {
  const [key] = await core.db
    .select({ id: vapidKeys.id })
    .from(vapidKeys)
    .where(and(eq(vapidKeys.appId, appId), eq(vapidKeys.publicKey, toBase64Url(publicKey))));
  if (!key) throw fieldError("INVALID_KEYS", "replaces", "must be the public half of one of this app's VAPID keys");
  return key.id;
}

/**
 * A file's devices cannot have subscribed with a key that was made here, so those imported ahead of their key get this
 * one. Those on another imported key move only if it is named in `replaces`, since it may be a second provider's.
 */
export async function importVapidKey(core: Core, app: App, input: VapidKeyInput): Promise<ImportedVapidKey> {
  const pair = await readVapidKeys(input);
  const { publicKey } = pair;
  const replacedId = input.replaces === undefined ? undefined : await idOfKey(core, app.id, input.replaces);
  if (input.dryRun) return { publicKey, adopted: 0 };
  await makeCurrent(core, { ...(await sealVapidKeys(core, app.id, pair)), importedAt: core.now() });

  const keys = await core.db.select().from(vapidKeys).where(eq(vapidKeys.appId, app.id));
  const target = keys.find((key) => key.publicKey === publicKey) as (typeof keys)[number];
  const wrongIds = keys
    .filter(({ id, importedAt }) => id === replacedId || (importedAt === null && target.importedAt !== null))
    .flatMap(({ id }) => (id === target.id ? [] : id));
  return { publicKey, adopted: wrongIds.length > 0 ? await adopt(core, app.id, wrongIds, target.id) : 0 };
}

import { sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { webhooks } from "../apps/events-schema.ts";
import { apiKeys, apps, vapidKeys } from "../apps/schema.ts";
import { erasureSecrets } from "../audience/schema.ts";
import { serviceKeys } from "../control/schema.ts";
import { commit, type Statement } from "../platform/commit.ts";
import { type Control, type Core, FIRST_DATABASE } from "../platform/core.ts";
import { bare, startsWith } from "../platform/sql.ts";

type SealedColumn = [column: SQLiteColumn, owner: SQLiteColumn];

/** Every column that holds a sealed value, with the column that names its app. VAPID tokens are simply signed anew. */
export const SEALED_COLUMNS: SealedColumn[] = [
  [apps.sealedIdentitySecret, apps.id],
  [apps.sealedExpoAccessToken, apps.id],
  [vapidKeys.sealedPrivateKey, vapidKeys.appId],
  [webhooks.sealedSecret, webhooks.appId],
  [erasureSecrets.sealedSecret, erasureSecrets.appId],
  [apiKeys.sealedDigest, apiKeys.appId],
];

export const SEALED_CONTROL_COLUMNS: SealedColumn[] = [[serviceKeys.sealedKey, serviceKeys.name]];

const ROWS_PER_ROUND = 200;

/** Gives how many values it moved to the current key. */
async function resealColumns(core: Core | Control, columns: SealedColumn[]): Promise<number> {
  const version = await core.keyring.version();
  const writes: Statement[] = [];
  for (const [column, owner] of columns) {
    const { table } = column;
    const rows = await core.db.all<{ row: number; appId: string; sealed: string }>(sql`
      SELECT rowid AS row, ${owner} AS appId, ${column} AS sealed FROM ${table}
      WHERE NOT ${startsWith(column, `${version}.`)} LIMIT ${ROWS_PER_ROUND}`);
    for (const { row, appId, sealed } of rows) {
      const text = await core.keyring.unseal(appId, sealed);
      const rehash =
        column === apiKeys.sealedDigest
          ? sql`, ${bare(apiKeys.hash)} = ${await core.keyring.sign("api-key", text)}`
          : sql``;
      writes.push(
        sql`UPDATE ${table} SET ${bare(column)} = ${await core.keyring.seal(appId, text)} ${rehash} WHERE rowid = ${row} AND ${column} = ${sealed}`,
      );
    }
  }
  await commit(core, writes);
  return writes.length;
}

/** While PREVIOUS_MASTER_KEY is set, moves sealed values to the current key, and logs when none are left. */
export async function reseal(core: Core, _round: number, control: Control): Promise<boolean> {
  if (core.settings.masterKeys.length < 2) return false;
  const ofControl = core.database === FIRST_DATABASE ? await resealColumns(control, SEALED_CONTROL_COLUMNS) : 0;
  const resealed = ofControl + (await resealColumns(core, SEALED_COLUMNS));
  core.log("info", resealed > 0 ? "master_key.rotating" : "master_key.rotated", { database: core.database, resealed });
  return resealed >= ROWS_PER_ROUND;
}

import { base64urlnopad } from "@scure/base";
import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import { and, eq, sql } from "drizzle-orm";
import { commitOne, ensure, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { randomToken } from "../platform/secrets.ts";
import { among, rowsOf } from "../platform/sql.ts";
import { HOUR } from "../platform/time.ts";
import { erasedHashes, erasureSecrets, users } from "./schema.ts";

export type ErasedKind = "user" | "endpoint";

/** Keyed by a sealed secret of the app, so that a copy of the database cannot confirm a guess. */
export type Hasher = (kind: ErasedKind, value: string) => Promise<string>;

const HASH_BYTES = 16;
/** Longer than any invocation that could have read a user before their erasure. */
const RECENT = HOUR;

const encoder = new TextEncoder();

async function openHasher(core: Core, appId: string, sealedSecret: string): Promise<Hasher> {
  const secret = encoder.encode(await core.keyring.unseal(appId, sealedSecret));
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return async (kind, value) => {
    const signature = await crypto.subtle.sign("HMAC", key, encoder.encode(`${kind}:${value}`));
    return base64urlnopad.encode(new Uint8Array(signature, 0, HASH_BYTES));
  };
}

/** Notes that an erasure is under way, and makes the app's secret if this is its first. */
export async function beginErasure(core: Core, appId: string): Promise<Hasher> {
  const lastErasedAt = core.now();
  const sealedSecret = await core.keyring.seal(appId, randomToken(32));
  const [row] = await commitOne(
    core,
    core.db
      .insert(erasureSecrets)
      .values({ appId, sealedSecret, lastErasedAt })
      .onConflictDoUpdate({ target: erasureSecrets.appId, set: { lastErasedAt } })
      .returning(),
  );
  return openHasher(core, appId, row?.sealedSecret as string);
}

/** Each value by its hash. Empty for an app that has never erased anyone. */
export async function byHash(
  core: Core,
  appId: string,
  kind: ErasedKind,
  values: string[],
): Promise<Map<string, string>> {
  if (values.length === 0) return new Map();
  const [row] = await core.db.select().from(erasureSecrets).where(eq(erasureSecrets.appId, appId));
  if (!row) return new Map();
  const hash = await openHasher(core, appId, row.sealedSecret);
  const pairs = [...new Set(values)].map(async (value) => [await hash(kind, value), value] as const);
  return new Map(await Promise.all(pairs));
}

async function onceErased(core: Core, appId: string, kind: ErasedKind, values: string[]): Promise<Set<string>> {
  const hashes = await byHash(core, appId, kind, values);
  if (hashes.size === 0) return new Set();
  const rows = await core.db
    .select({ hash: erasedHashes.hash })
    .from(erasedHashes)
    .where(and(eq(erasedHashes.appId, appId), among(erasedHashes.hash, [...hashes.keys()])));
  return new Set(rows.flatMap(({ hash }) => hashes.get(hash) ?? []));
}

/** Pass only endpoints that have no subscription: one that has come back is as any other. */
export function erasedEndpoints(core: Core, appId: string, endpoints: string[]): Promise<Set<string>> {
  return onceErased(core, appId, "endpoint", endpoints);
}

/** Those of the users who were erased and have not come back. */
export async function erasedUsers(core: Core, appId: string, userIds: string[]): Promise<Set<string>> {
  const erased = await onceErased(core, appId, "user", userIds);
  if (erased.size === 0) return erased;
  const returned = await core.db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.appId, appId), among(users.id, [...erased])));
  for (const { id } of returned) erased.delete(id);
  return erased;
}

export function wasErased(field: string): ShiraseError {
  return fieldError("CONFLICT", field, "was erased, so an import leaves it out. They can subscribe again themselves");
}

/**
 * For a write of user ids that were read earlier: it must not undo an erasure that came between. It reads one row
 * unless the app has just erased someone.
 */
export function ensureNotErased(core: Core, appId: string, rows: { userId: string | null }[]): Statement[] {
  const named = [...new Set(rows.map(({ userId }) => userId))].filter((id) => id !== null);
  if (named.length === 0) return [];
  const recently = sql`EXISTS (SELECT 1 FROM ${erasureSecrets}
    WHERE ${erasureSecrets.appId} = ${appId} AND ${erasureSecrets.lastErasedAt} > ${core.now() - RECENT})`;
  const missing = sql`EXISTS (SELECT 1 FROM ${rowsOf(named)} AS named WHERE NOT EXISTS (
    SELECT 1 FROM ${users} WHERE ${users.appId} = ${appId} AND ${users.id} = named.value))`;
  return [ensure("usersNotErased", sql`CASE WHEN ${recently} THEN NOT ${missing} ELSE true END`)];
}

import type { ApiKey, CreatedKey, KeyInput, Scope } from "@shirase/contract/apps";
import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { and, desc, eq, inArray, isNull, like, lt, notExists, sql } from "drizzle-orm";
import { addEntries, locate, removeEntries } from "../control/directory.ts";
import { hasRow } from "../platform/audit.ts";
import { commit, commitOne, ensure } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { openDatabase } from "../platform/core.ts";
import { isFullError } from "../platform/database-size.ts";
import { TeamFenced } from "../platform/fence.ts";
import { gatherer } from "../platform/gather.ts";
import { idPrefix, idSuffixOf, newId } from "../platform/ids.ts";
import { describeError } from "../platform/log.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { teamStates } from "../platform/schema.ts";
import { randomToken, sha256 } from "../platform/secrets.ts";
import { iso, MINUTE } from "../platform/time.ts";
import { type App, appColumns, findInTeam, ofTeam } from "./app.ts";
import { audit } from "./audit.ts";
import { apiKeys, apps } from "./schema.ts";

type KeyRow = typeof apiKeys.$inferSelect;

/** Lower, and a busy key costs a write on many requests. */
const LAST_USE_PRECISION = MINUTE;
const HINT_LENGTH = 8;

interface KeyUse {
  core: Core;
  app: App;
  scope: Scope;
}

const withSameKey = gatherer<null, KeyUse>({ maxItems: Number.POSITIVE_INFINITY, lingerMs: 10 });

function toApiKey({ id, name, scope, hint, createdAt, lastUsedAt, expiresAt }: KeyRow): ApiKey {
  return { id, name, scope, hint, createdAt: iso(createdAt), lastUsedAt: iso(lastUsedAt), expiresAt: iso(expiresAt) };
}

export async function mintKey(
  core: Core,
  appId: string,
  { name, scope, expiresAt }: KeyInput,
): Promise<{ key: string; digest: string; row: KeyRow }> {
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
    expiresAt: expiresAt ? Date.parse(expiresAt) : null,
  };
  return { key, digest, row };
}

/** A key is shown once and not kept, so a repeat with the same `idempotencyKey` and input can only name the first. */
export async function createKey(
  control: Control,
  core: Core,
  app: App,
  input: KeyInput,
  idempotencyKey: string = crypto.randomUUID(),
): Promise<CreatedKey> {
  const { key, digest, row } = await mintKey(core, app.id, input);
  if (row.expiresAt !== null && row.expiresAt <= core.now())
    throw fieldError("INVALID_INPUT", "expiresAt", "must be in the future");
  const suffix = await idSuffixOf([app.id, idempotencyKey, input]);
  row.id = idPrefix("key", row.createdAt) + suffix;
  const ofApp = eq(apiKeys.appId, app.id);
  const repeated = core.db
    .select({ hint: apiKeys.hint })
    .from(apiKeys)
    .where(and(ofApp, like(apiKeys.id, `%${suffix}`)));
  await addEntries(control, app.teamId, [digest]);
  const { ok } = await commit(core, [
    ensure("firstRequest", notExists(repeated)),
    ensure("keyLimit", sql`(SELECT count(*) FROM ${apiKeys} WHERE ${ofApp}) < ${LIMITS.keysPerApp}`),
    core.db.insert(apiKeys).values(row),
    ...audit(core, app.id, "key.created", { target: row.id, detail: `${row.name} (${row.scope})` }),
  ]);
  if (ok) return { ...toApiKey(row), key };

  await removeEntries(control, [digest]);
  const [earlier] = await repeated;
  if (!earlier) throw new ShiraseError("INVALID_INPUT", `An app can have ${LIMITS.keysPerApp} keys. Revoke one first.`);
  throw new ShiraseError(
    "CONFLICT",
    `This request has already made the key ${earlier.hint}. If you did not get to copy it, revoke it and make another.`,
  );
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

/** The directory's entries for these keys. */
export function digestsOf(core: Core, rows: Pick<KeyRow, "appId" | "sealedDigest">[]): Promise<string[]> {
  return Promise.all(rows.map(({ appId, sealedDigest }) => core.keyring.unseal(appId, sealedDigest)));
}

/** An entry that is left behind leads to nothing, so the first database being down must not fail a revoke. */
export async function forgetEntries(control: Control, entries: string[]): Promise<void> {
  await removeEntries(control, entries).catch((error: unknown) =>
    control.log("warn", "directory.cleanup_failed", { error: describeError(error) }),
  );
}

export async function revokeKey(control: Control, core: Core, app: App, id: string): Promise<void> {
  const named = and(eq(apiKeys.appId, app.id), eq(apiKeys.id, id));
  const deletion = core.db.delete(apiKeys).where(named).returning();
  const detail = sql`(SELECT ${apiKeys.name} FROM ${apiKeys} WHERE ${named})`;
  const entry = audit(core, app.id, "key.revoked", { target: id, detail, when: hasRow(apiKeys, named) });
  const deleted = (await commit(core, [...entry, deletion])).rows(deletion);
  if (deleted.length === 0) throw notFound("API key");
  await forgetEntries(control, await digestsOf(core, deleted));
}

/** Reading goes on while writes are fenced or the database is full, and the next use makes up for this one. */
async function noteUse(core: Core, id: string): Promise<void> {
  try {
    await commitOne(core, core.db.update(apiKeys).set({ lastUsedAt: core.now() }).where(eq(apiKeys.id, id)));
  } catch (error) {
    if (!(error instanceof TeamFenced || isFullError(error))) throw error;
  }
}

async function findKey(control: Control, digest: string): Promise<KeyUse> {
  const hashes = await control.keyring.signAll("api-key", digest);
  const found = await locate(control, digest, (database) =>
    findInTeam(control, database, ({ db }) =>
      db
        .select({
          app: appColumns,
          id: apiKeys.id,
          scope: apiKeys.scope,
          lastUsedAt: apiKeys.lastUsedAt,
          expiresAt: apiKeys.expiresAt,
        })
        .from(apiKeys)
        .innerJoin(apps, eq(apps.id, apiKeys.appId))
        .innerJoin(teamStates, ofTeam)
        .where(and(inArray(apiKeys.hash, hashes), isNull(apps.deletedAt)))
        .get(),
    ),
  );
  if (!found)
    throw new ShiraseError("INVALID_API_KEY", "This API key is unknown or revoked. Make a new one in the dashboard.");

  const { app, id, scope, lastUsedAt, expiresAt } = found;
  if (expiresAt !== null && expiresAt <= control.now()) {
    throw new ShiraseError(
      "INVALID_API_KEY",
      `This API key expired at ${iso(expiresAt)}. Make a new one in the dashboard.`,
    );
  }
  const core: Core = { ...found.core, actor: { type: "key", id } };
  if (core.now() - (lastUsedAt ?? 0) > LAST_USE_PRECISION) await noteUse(core, id);
  return { core, app, scope };
}

/** Asks the team's database every time, so that a revoked key stops working at once. Requests that come together share the question. */
export async function useKey(control: Control, key: string): Promise<KeyUse> {
  const digest = await sha256(key);
  const use = await withSameKey(control, digest, null, async (requests) =>
    Array(requests.length).fill(await findKey(control, digest)),
  );
  const { database, team, actor } = use.core;
  // The handle is this request's own, since it holds the request's runtime.
  return { ...use, core: { ...openDatabase(control, database), team, actor } };
}

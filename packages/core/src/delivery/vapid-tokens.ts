import { vapidAuthorization } from "@shirase/webpush";
import { and, eq, sql } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { HOUR } from "../platform/time.ts";
import { vapidKeys } from "../tenants/schema.ts";
import { unsealVapidKeys } from "../tenants/vapid-keys.ts";
import { vapidTokens } from "./schema.ts";

type TokenRow = typeof vapidTokens.$inferSelect;

/** Half of the 24 hours that RFC 8292 §2 allows, which leaves room for a push service whose clock is behind. */
const LIFETIME = 12 * HOUR;
const RENEW_BEFORE = HOUR;

/** Signs a token and stores it. If another isolate has just done the same, its token is the one that both use. */
async function renew(
  core: Core,
  appId: string,
  vapidKeyId: string,
  origin: string,
  old: TokenRow | undefined,
): Promise<TokenRow> {
  const [key] = await core.db
    .select()
    .from(vapidKeys)
    .where(and(eq(vapidKeys.id, vapidKeyId), eq(vapidKeys.appId, appId)));
  if (!key) throw new Error(`The VAPID key ${vapidKeyId} is missing.`);
  const subject = core.settings.vapidSubject;
  const expiresAt = core.now() + LIFETIME;
  const keys = await unsealVapidKeys(core, key);
  const authorization = await vapidAuthorization({
    keys,
    audience: origin,
    subject,
    expiresAt: Math.floor(expiresAt / 1000),
  });
  const token = { subject, expiresAt, sealedAuthorization: await core.keyring.seal(appId, authorization) };

  const target = [vapidTokens.appId, vapidTokens.vapidKeyId, vapidTokens.origin];
  const [, [stored]] = await core.db.batch([
    core.db
      .insert(vapidTokens)
      .values({ appId, vapidKeyId, origin, ...token })
      .onConflictDoUpdate({
        target,
        set: token,
        setWhere: sql`sealedAuthorization = ${old?.sealedAuthorization ?? ""}`,
      }),
    core.db
      .select()
      .from(vapidTokens)
      .where(sql`appId = ${appId} AND vapidKeyId = ${vapidKeyId} AND origin = ${origin}`),
  ]);
  return stored as TokenRow;
}

/** Gives a function from a key and a push origin, among those wanted, to its Authorization header. */
export async function authorizationsFor(
  core: Core,
  appId: string,
  wanted: [vapidKeyId: string, origin: string][],
): Promise<(vapidKeyId: string, origin: string) => string> {
  const stored = await core.db.select().from(vapidTokens).where(eq(vapidTokens.appId, appId));
  const version = await core.keyring.version();
  const headers = new Map<string, string>();
  for (const [vapidKeyId, origin] of wanted) {
    if (headers.has(vapidKeyId + origin)) continue;
    const old = stored.find((row) => row.vapidKeyId === vapidKeyId && row.origin === origin);
    const usable =
      old?.subject === core.settings.vapidSubject &&
      old.expiresAt - core.now() > RENEW_BEFORE &&
      old.sealedAuthorization.startsWith(version);
    const token = usable ? old : await renew(core, appId, vapidKeyId, origin, old);
    headers.set(vapidKeyId + origin, await core.keyring.unseal(appId, token.sealedAuthorization));
  }
  return (vapidKeyId, origin) => headers.get(vapidKeyId + origin) as string;
}

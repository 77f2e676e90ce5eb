import { vapidAuthorization } from "@shirase/webpush";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { vapidKeys } from "../../apps/schema.ts";
import { unsealVapidKeys } from "../../apps/vapid-keys.ts";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, excluded, rowsOf, startsWith } from "../../platform/sql.ts";
import { HOUR } from "../../platform/time.ts";
import { vapidTokens as tokens } from "../store/schema.ts";

/** One token serves every push with this key to this origin. */
interface Use {
  vapidKeyId: string;
  origin: string;
}
type Token = Use & { sealedAuthorization: string };

/** Half of the 24 hours that RFC 8292 §2 allows, which leaves room for a push service whose clock is behind. */
const LIFETIME = 12 * HOUR;
const RENEW_BEFORE = HOUR;

const nameOf = ({ vapidKeyId, origin }: Use): string => `${vapidKeyId} ${origin}`;

function selectTokens(appId: string, uses: Use[], condition: SQL = sql`true`): SQL<Token> {
  return sql`SELECT ${tokens.vapidKeyId}, ${tokens.origin}, ${tokens.sealedAuthorization} FROM ${rowsOf(uses)} CROSS JOIN ${tokens}
    ON ${tokens.appId} = ${appId} AND ${tokens.vapidKeyId} = value ->> 'vapidKeyId' AND ${tokens.origin} = value ->> 'origin'
    WHERE ${condition}`;
}

/**
 * Signs tokens and stores them, in two calls however many origins a batch has. If another isolate has just done the
 * same, its tokens are the ones that both use.
 */
async function renew(core: Core, appId: string, uses: Use[], usable: SQL): Promise<Token[]> {
  const ofKey = Map.groupBy(uses, ({ vapidKeyId }) => vapidKeyId);
  const rows = await core.db
    .select()
    .from(vapidKeys)
    .where(and(among(vapidKeys.id, [...ofKey.keys()]), eq(vapidKeys.appId, appId)));
  const subject = core.settings.vapidSubject;
  const expiresAt = core.now() + LIFETIME;
  const signed: Token[] = [];
  for (const [vapidKeyId, alike] of ofKey) {
    const row = rows.find(({ id }) => id === vapidKeyId);
    if (!row) throw new Error(`The VAPID key ${vapidKeyId} is missing.`);
    const keys = await unsealVapidKeys(core, row);
    for (const { origin } of alike) {
      const authorization = await vapidAuthorization({ keys, audience: origin, subject, expiresAt: expiresAt / 1000 });
      signed.push({ vapidKeyId, origin, sealedAuthorization: await core.keyring.seal(appId, authorization) });
    }
  }

  const renewed = [tokens.subject, tokens.sealedAuthorization, tokens.expiresAt];
  const stored = selectTokens(appId, uses);
  const { rows: rowsFrom } = await transact(core, [
    sql`INSERT INTO ${tokens} (${bare(tokens.appId, tokens.vapidKeyId, tokens.origin)}, ${bare(...renewed)})
        SELECT ${appId}, value ->> 'vapidKeyId', value ->> 'origin', ${subject}, value ->> 'sealedAuthorization', ${expiresAt}
        FROM ${rowsOf(signed)} WHERE true
        ON CONFLICT DO UPDATE SET (${bare(...renewed)}) = (${sql.join(renewed.map(excluded), sql`, `)})
        WHERE NOT (${usable})`,
    stored,
  ]);
  return rowsFrom(stored);
}

/** The Authorization header for each use, in order. */
export async function authorizationsFor(core: Core, appId: string, uses: Use[]): Promise<string[]> {
  const usable = sql`${tokens.subject} = ${core.settings.vapidSubject} AND ${tokens.expiresAt} > ${core.now() + RENEW_BEFORE}
    AND ${startsWith(tokens.sealedAuthorization, await core.keyring.version())}`;
  const names = uses.map(nameOf);
  const wanted = new Map(uses.map((use, index) => [names[index], use]));
  const found = await core.db.all<Token>(selectTokens(appId, [...wanted.values()], usable));
  for (const token of found) wanted.delete(nameOf(token));
  if (wanted.size > 0) found.push(...(await renew(core, appId, [...wanted.values()], usable)));

  const headers = new Map<string, string>();
  for (const token of found) headers.set(nameOf(token), await core.keyring.unseal(appId, token.sealedAuthorization));
  return names.map((name) => headers.get(name) as string);
}

import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { ImportResult } from "@shirase/contract/imports";
import { parse } from "@shirase/contract/parse";
import {
  type Registration,
  SubscriptionImportRow,
  type SubscriptionInput,
  type Unsubscribe,
} from "@shirase/contract/subscriptions";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { restrictionOf } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { verifyUserToken } from "../apps/identity.ts";
import { WROTE } from "../platform/audit.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toBase64Url } from "../platform/secrets.ts";
import { endpointOf, readAddress, required } from "./address.ts";
import { importRows } from "./imports.ts";
import { saveSubscriptions } from "./save-subscriptions.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";
import { notOwned, provesOwnership, type SubscriptionChange } from "./subscription-changes.ts";
import { deactivate, toSubscription } from "./subscriptions.ts";
import { noteVisit } from "./visits.ts";

declare module "../platform/core.ts" {
  interface Plugins {
    /** What else is written just before a device unsubscribes itself. It counts only if `wasActive` holds. */
    unsubscribing(appId: string, wasActive: SQL): Statement[];
  }
}

/** What a resync of an erased device is told. Nothing is stored until the person asks again. */
const ERASED: Registration = {
  id: "sub_0",
  status: "inactive",
  inactiveReason: "unsubscribed",
  userId: null,
  topics: [],
  preferences: {},
};

export function secretKeyOnly(field: string): ShiraseError {
  return fieldError("INSUFFICIENT_SCOPE", field, "can only be set by your server, with a secret key");
}

/** A client that writes every unset field as null sends both. Null logs out only where neither names a user. */
async function userOf(
  core: Core,
  app: App,
  { userId, userToken }: SubscriptionInput,
): Promise<string | null | undefined> {
  if (userToken === undefined) return userId;
  if (userToken === null) return userId ?? null;
  if (userId) throw fieldError("INVALID_INPUT", "userId", "cannot be used with userToken");
  return verifyUserToken(core, app, userToken);
}

function atEndpoint(app: App, endpoint: string): SQL | undefined {
  return and(eq(subscriptions.appId, app.id), eq(subscriptions.endpoint, endpoint));
}

/** A device that is known may still pause or log out. */
async function refuseNewDevice(core: Core, app: App, trusted: boolean, endpoint: string): Promise<void> {
  const restriction = restrictionOf(app, trusted);
  const active = and(atEndpoint(app, endpoint), isNull(subscriptions.inactiveReason));
  if (restriction && (await core.db.$count(subscriptions, active)) === 0) throw restriction;
}

/** `country` is where the request comes from, which counts only if the device itself made it. */
export async function register(
  core: Core,
  app: App,
  trusted: boolean,
  input: SubscriptionInput,
  country?: string,
): Promise<{ created: boolean; registration: Registration }> {
  const setsUserId = input.userToken === undefined ? input.userId !== undefined : Boolean(input.userId);
  if (!trusted && setsUserId) throw secretKeyOnly("userId");
  for (const field of ["tags", "country", "lastSeenAt"] as const) {
    if (!trusted && input[field] !== undefined) throw secretKeyOnly(field);
  }
  const change = {
    ...input,
    ...(await readAddress(core, input)),
    userId: await userOf(core, app, input),
    country: trusted ? input.country : country,
  };
  await refuseNewDevice(core, app, trusted, change.endpoint);

  const { effects, rows, erased } = await saveSubscriptions(core, app, trusted ? "server" : "device", [change]);
  if (erased.has(change.endpoint)) return { created: false, registration: ERASED };
  if (effects[0] instanceof ShiraseError) throw effects[0];
  const row = rows.get(change.endpoint) as SubscriptionRow;
  const created = effects[0] === "created";
  const { id, status, inactiveReason, userId, topics, preferences } = toSubscription(row);
  // Naming a known Expo token again is no error, and no way to learn whose it is.
  const known = trusted || created || provesOwnership(row, change);
  if (!trusted && known) await noteVisit(core, row, country);
  const personal = known ? { userId, topics, preferences } : { userId: null, topics: [], preferences: {} };
  return { created, registration: { id, status, inactiveReason, ...personal } };
}

/** An unknown address is no error, so that a repeated request ends the same way. */
export async function unsubscribe(core: Core, app: App, trusted: boolean, input: Unsubscribe): Promise<void> {
  const named = atEndpoint(app, endpointOf(input));
  const auth = input.auth ?? input.keys?.auth;
  if (!trusted) required(input.expoToken ? input.deviceId : auth, input.expoToken ? "deviceId" : "auth");

  const [row] = await core.db.select().from(subscriptions).where(named);
  if (!row) return;
  if (!trusted && !provesOwnership(row, { auth: auth && toBase64Url(auth), deviceId: input.deviceId }))
    throw notOwned(row);
  const wasActive = sql`EXISTS (SELECT 1 FROM ${subscriptions} WHERE ${named} AND ${subscriptions.inactiveReason} IS NULL)`;
  await commit(core, [
    ...core.plugins.unsubscribing(app.id, wasActive),
    ...deactivate(core, app.id, [row.id], "unsubscribed"),
    ...audit(core, app.id, "subscriptions.changed", { when: WROTE }),
  ]);
}

export function importSubscriptions(core: Core, app: App, rows: unknown[], dryRun?: boolean): Promise<ImportResult> {
  return importRows(
    rows,
    async (row): Promise<SubscriptionChange> => {
      const input = parse(SubscriptionImportRow, row, "row");
      return { ...input, ...(await readAddress(core, input)) };
    },
    async (changes) => (await saveSubscriptions(core, app, "import", changes, dryRun)).effects,
  );
}

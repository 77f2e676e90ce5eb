import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { PayloadFormat, SubscriptionImportRow, SubscriptionInput } from "@shirase/contract/subscriptions";
import { sameSecret, toBase64Url } from "../platform/secrets.ts";
import type { Address } from "./address.ts";
import { changeAttributes, changeTags, type TagChange } from "./attributes.ts";
import { changePreferences, kept } from "./preferences.ts";
import type { SubscriptionRow } from "./schema.ts";

/**
 * Who asks: a page with the public key, the customer's server on a device's behalf, an import, which knows only the
 * past, or an edit by id, which says nothing of the device itself.
 */
export type Author = "device" | "server" | "import" | "edit";

export type SubscriptionChange = Omit<SubscriptionImportRow, keyof Address> &
  Address &
  TagChange &
  Pick<SubscriptionInput, "resync">;
export type SubscriptionState = Omit<SubscriptionRow, "id" | "cappedPushes">;

export interface ChangeContext {
  author: Author;
  appId: string;
  now: number;
  currentVapidKeyId: string;
  defaultFormat: PayloadFormat;
  vapidKeyIds: Map<string, string>;
  /** The row with this endpoint. */
  known?: SubscriptionState;
  /** The row that the same device had before. */
  previous?: SubscriptionState;
}

export function isActive(row: SubscriptionState | undefined): row is SubscriptionState & { inactiveReason: null } {
  return row?.inactiveReason === null;
}

/** The address alone proves nothing, since endpoints and tokens turn up in logs and exports. */
export function provesOwnership(
  row: Pick<SubscriptionState, "channel" | "deviceId" | "auth">,
  claim: { auth?: string | null; deviceId?: string },
): boolean {
  const [secret, shown] = row.channel === "expo" ? [row.deviceId, claim.deviceId] : [row.auth, claim.auth];
  return Boolean(secret && shown && sameSecret(secret, shown));
}

export function notOwned(row: SubscriptionState): ShiraseError {
  const field = row.channel === "expo" ? "deviceId" : "auth";
  return fieldError(
    "INSUFFICIENT_SCOPE",
    field,
    "must be the one that this subscription was registered with, unless the key is a secret one",
  );
}

function vapidKeyFor(change: SubscriptionChange, context: ChangeContext): string | null {
  if (change.channel !== "webpush") return null;
  if (change.vapidPublicKey === undefined) return context.known?.vapidKeyId ?? context.currentVapidKeyId;
  const id = context.vapidKeyIds.get(toBase64Url(change.vapidPublicKey));
  if (id) return id;
  throw fieldError(
    "INVALID_KEYS",
    "vapidPublicKey",
    "is not one of this app's VAPID keys. Import that pair, or subscribe again with the current key",
  );
}

function isKeyAssumed(change: SubscriptionChange, { author, known }: ChangeContext): boolean | null {
  const unnamed = change.channel === "webpush" && change.vapidPublicKey === undefined;
  return known ? known.vapidKeyAssumed && unnamed : author === "import" && change.format !== undefined && unnamed;
}

function inactiveReasonAfter(
  change: SubscriptionChange,
  { author, known, previous }: ChangeContext,
): SubscriptionRow["inactiveReason"] {
  const wasInactive = known?.inactiveReason ?? null;
  if (author === "edit") return wasInactive;
  if (author === "import")
    return wasInactive ?? change.inactiveReason ?? (change.status === "inactive" ? "unsubscribed" : null);
  if (change.resync && (known ?? previous)?.inactiveReason === "unsubscribed") return "unsubscribed";
  // A push service never takes a dead endpoint back. An Expo token does return, with a reinstall.
  return wasInactive === "gone" && change.channel === "webpush" ? "gone" : null;
}

function choiceBytes({ topics, preferences, attributes }: SubscriptionState): number {
  const texts = [...topics, ...Object.keys(preferences.categories ?? {}), attributes && JSON.stringify(attributes)];
  return new TextEncoder().encode(texts.join("")).length;
}

export function isSmall(row: SubscriptionState): boolean {
  return choiceBytes(row) <= LIMITS.deviceChoiceBytes;
}

/** Anyone has the public key. A device that is already over the limit keeps what it has. */
function checkChoices(next: SubscriptionState, old: SubscriptionState | undefined): void {
  if (choiceBytes(next) <= Math.max(LIMITS.deviceChoiceBytes, old ? choiceBytes(old) : 0)) return;
  const sameAttributes = JSON.stringify(next.attributes) === JSON.stringify(old?.attributes ?? null);
  const [field, other] = sameAttributes ? ["topics", "attributes"] : ["attributes", "topics"];
  const problem = `with ${other} and categories may come to ${LIMITS.deviceChoiceBytes} bytes together with the public key. Use shorter ones`;
  throw fieldError("INVALID_INPUT", field, problem);
}

/** A time that is given only moves the stored one forward, and not past now. */
function latest(given: string | undefined, stored: number | null = null, now: number): number | null {
  return given === undefined ? stored : Math.max(stored ?? 0, Math.min(Date.parse(given), now));
}

/** The row as it is after the change. */
export function applyChange(change: SubscriptionChange, context: ChangeContext): SubscriptionState {
  const { author, appId, now, known, previous } = context;
  const stranger = author === "device" && known !== undefined && !provesOwnership(known, change);
  // A reinstall has a new deviceId. It may take over its dead token, but nothing that the token had.
  const reinstall = stranger && known.channel === "expo" && known.inactiveReason !== null;
  // Nor does a device that left and comes back keep its old user: someone else may have logged in meanwhile.
  const old = reinstall ? undefined : (known ?? (previous?.inactiveReason === "unsubscribed" ? undefined : previous));
  // A replaced row has handed its choices on, and takes them back from the row that has them now.
  const chosen = old?.inactiveReason === "replaced" && isActive(previous) ? previous : old;
  // Once the snippet has synced a device, its word on the format is newer than any file's.
  const synced = author === "import" && Boolean(known?.deviceId);
  const defaultFormat = change.channel === "webpush" ? context.defaultFormat : "declarative";

  const next: SubscriptionState = {
    appId,
    channel: change.channel,
    service: change.service,
    endpoint: change.endpoint,
    p256dh: change.p256dh,
    auth: change.auth,
    vapidKeyId: vapidKeyFor(change, context),
    vapidKeyAssumed: isKeyAssumed(change, context),
    format: (synced ? undefined : change.format) ?? known?.format ?? defaultFormat,
    deviceId: change.deviceId ?? old?.deviceId ?? null,
    userId: kept(change.userId, old?.userId ?? null),
    timezone: kept(change.timezone, old?.timezone ?? null),
    locale: kept(change.locale, old?.locale ?? null),
    browserLocale: kept(change.browserLocale, old?.browserLocale ?? null),
    tags: changeTags(chosen?.tags, change),
    topics: change.topics ?? chosen?.topics ?? [],
    preferences: changePreferences(chosen?.preferences ?? {}, change.preferences),
    attributes: changeAttributes(chosen?.attributes, change.attributes),
    country: author === "device" ? (old?.country ?? null) : kept(change.country, old?.country ?? null),
    lastSeenAt: latest(change.lastSeenAt, old?.lastSeenAt, now),
    lastClickedAt: latest(change.lastClickedAt, old?.lastClickedAt, now),
    lastClick: old?.lastClick ?? null,
    inactiveReason: inactiveReasonAfter(change, context),
    selfRegistered: null,
    failureStreak: known?.inactiveReason === null ? known.failureStreak : 0,
    revision: known?.revision ?? 0,
    createdAt: known?.createdAt ?? (change.createdAt ? Date.parse(change.createdAt) : now),
    updatedAt: known?.updatedAt ?? now,
  };
  // One user's click must not be credited with what the next user of the device buys.
  if (old?.userId && old.userId !== next.userId) next.lastClick = null;
  const ownRow = old ? old.selfRegistered : author === "device";
  next.selfRegistered = (ownRow && next.tags.length === 0 && isSmall(next)) || null;
  if (stranger && !reinstall && (known.channel === "webpush" || differs(known, next))) throw notOwned(known);
  if (author === "device") checkChoices(next, chosen);
  return next;
}

/** A file is older than anything that a device has said for itself, and must not hand it back to an earlier user. */
export function applyImport(
  change: SubscriptionChange,
  context: ChangeContext,
  lastImportedKeyId: string | undefined,
): SubscriptionState {
  const synced = context.known?.deviceId && change.deviceId === undefined;
  const country = context.known?.country ?? change.country;
  // Another provider's worker subscribed with that provider's key, even if the app has moved on to a new one.
  const foreign = change.format !== undefined;
  const next = applyChange(synced ? { ...change, userId: undefined, country } : change, {
    ...context,
    currentVapidKeyId: (foreign && lastImportedKeyId) || context.currentVapidKeyId,
    // A row says all that there is to say of itself, whatever else its device has had.
    previous: undefined,
  });
  // A retired device would come back with its next sync.
  const optedOut = (change.inactiveReason ?? (change.status === "inactive" && "unsubscribed")) === "unsubscribed";
  return optedOut && next.inactiveReason === "retired" ? { ...next, inactiveReason: "unsubscribed" } : next;
}

export function differs(known: SubscriptionState, next: SubscriptionState): boolean {
  const fields = Object.keys(next) as (keyof SubscriptionState)[];
  return fields.some(
    (field) => field !== "failureStreak" && JSON.stringify(known[field]) !== JSON.stringify(next[field]),
  );
}

import { notFound, ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { App } from "../apps/app.ts";
import { planLimitExceeded } from "../apps/usage.ts";
import { tooManyDevices } from "./device-bounds.ts";
import { wasErased } from "./erased.ts";
import { type Effect, effectOf } from "./imports.ts";
import {
  type Author,
  applyChange,
  applyImport,
  differs,
  isActive,
  type SubscriptionChange,
  type SubscriptionState,
} from "./subscription-changes.ts";
import type { Snapshot } from "./subscription-snapshot.ts";

export interface Played {
  /** One for each change, in order. */
  effects: (Effect | ShiraseError)[];
  /** The rows to write, by endpoint. */
  written: Map<string, SubscriptionState>;
}

function checkEditable(known: SubscriptionState | undefined): void {
  if (!known) throw notFound("subscription");
  if (known.inactiveReason !== "replaced") return;
  throw new ShiraseError("CONFLICT", "This device has renewed its subscription. Change the one that it has now.");
}

/** Plays the changes in order on the snapshot, so that each sees those before it. */
export function playChanges(
  app: App,
  author: Author,
  changes: SubscriptionChange[],
  snapshot: Snapshot,
  now: number,
): Played {
  const { byEndpoint, vapidKeyIds, lastImportedKeyId } = snapshot;
  const { defaultFormat } = app.settings;
  const shared = { author, appId: app.id, now, currentVapidKeyId: app.vapidKeyId, defaultFormat, vapidKeyIds };
  const byDevice = new Map<string | null, SubscriptionState>(snapshot.byDevice);
  const written = new Map<string, SubscriptionState>();
  const deviceCounts = new Map(snapshot.deviceCounts);
  let room = (app.limits.subscribers ?? Number.POSITIVE_INFINITY) - snapshot.subscribers;

  /** A device has one active row. `saveSubscriptions` replaces a stored one, and this one that is not stored yet. */
  function takeOverDevice(next: SubscriptionState, previous: SubscriptionState | undefined): void {
    const rival = previous && written.get(previous.endpoint);
    if (isActive(rival) && rival.deviceId === next.deviceId)
      written.set(rival.endpoint, { ...rival, inactiveReason: "replaced" });
    byDevice.set(next.deviceId, next);
  }

  /** Not guarded in the transaction: the limit keeps a page of planning small, which a few more do not undo. */
  function countDevice(userId: string): void {
    const count = deviceCounts.get(userId) ?? 0;
    if (count >= LIMITS.devicesPerUser) throw tooManyDevices();
    deviceCounts.set(userId, count + 1);
  }

  function play(change: SubscriptionChange): Effect {
    if (snapshot.erasedEndpoints.has(change.endpoint)) throw wasErased(change.expoToken ? "expoToken" : "endpoint");
    const known = written.get(change.endpoint) ?? byEndpoint.get(change.endpoint);
    if (author === "edit") checkEditable(known);
    const previous = byDevice.get(change.deviceId ?? known?.deviceId ?? null);
    const context = { ...shared, known, previous };
    const next = author === "import" ? applyImport(change, context, lastImportedKeyId) : applyChange(change, context);
    if (next.userId !== null && snapshot.erasedUsers.has(next.userId)) throw wasErased("userId");
    if (known && !differs(known, next)) return "unchanged";
    // A row that is written anyway notes the visit at no cost. `noteVisit` does it for the others.
    if (author === "device") Object.assign(next, { lastSeenAt: now, country: change.country ?? next.country });

    const held = [known, previous].find(isActive);
    const joins = isActive(next) && !held;
    if (joins && room < 1) throw planLimitExceeded(app, "subscribers");
    if (isActive(next) && next.userId !== null && next.userId !== held?.userId) countDevice(next.userId);
    if (joins) room--;
    if (isActive(next) && next.deviceId !== null) takeOverDevice(next, previous);
    written.set(next.endpoint, next);
    return known ? "changed" : "created";
  }

  return { effects: changes.map((change) => effectOf(() => play(change))), written };
}

import { fieldError } from "@shirase/contract/errors";
import type { EventInput } from "@shirase/contract/events";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { toBase64Url } from "../../platform/secrets.ts";
import { among, pickColumns } from "../../platform/sql.ts";
import { endpointOf } from "../address.ts";
import { devicesAt } from "../indexes.ts";
import { subscriptions } from "../schema.ts";
import { provesOwnership } from "../subscription-changes.ts";

/** Whose an event is: a user's, or else that of a device with none. */
export interface Person {
  /** `user:…` or `device:…`, as `trackedEvents` has it. */
  person: string;
  userId: string | null;
  /** The device that was named, if one was. */
  subscriptionId: number | null;
}

/** The customer's server, or a page with the user whom its token vouches for. */
export interface Reporter {
  trusted: boolean;
  userId?: string;
}

/** An event as it was given, with the path that its fields have in the request. */
export type Reported = EventInput & { at: string };

export const userPerson = (userId: string): string => `user:${userId}`;
export const devicePerson = (subscriptionId: number): string => `device:${subscriptionId}`;

const DEVICE = pickColumns(subscriptions, [
  "id",
  "channel",
  "endpoint",
  "auth",
  "deviceId",
  "userId",
  "inactiveReason",
]);

function addressOf(event: Reported): string | undefined {
  return (event.endpoint ?? event.expoToken) === undefined ? undefined : endpointOf(event);
}

function notProved({ at, expoToken }: Reported): Error {
  const problem = "must be the one that an existing subscription was registered with";
  return fieldError("INSUFFICIENT_SCOPE", at + (expoToken ? "deviceId" : "auth"), problem);
}

/** The person of each event, in order. A device that has renewed its subscription is found by an earlier one too. */
export async function findPeople(core: Core, appId: string, reporter: Reporter, events: Reported[]): Promise<Person[]> {
  const byDevice = events.filter(({ userId = reporter.userId }) => userId === undefined);
  const ids = byDevice.map(({ subscriptionId = "" }) => serialOf("sub", subscriptionId));
  const endpoints = byDevice.flatMap((event) => addressOf(event) ?? []);
  const select = () => core.db.select(DEVICE).from(subscriptions);
  const named =
    byDevice.length === 0
      ? []
      : await select().where(
          sql`+${subscriptions.appId} = ${appId}
            AND (${among(subscriptions.id, ids)} OR ${subscriptions.id} IN (${devicesAt(appId, endpoints)}))`,
        );
  const lapsed = named.flatMap(({ inactiveReason, deviceId }) => (inactiveReason && deviceId) || []);
  const renewed =
    lapsed.length === 0
      ? []
      : await select().where(
          and(
            eq(subscriptions.appId, appId),
            among(subscriptions.deviceId, lapsed),
            isNull(subscriptions.inactiveReason),
          ),
        );
  const byId = new Map(named.map((row) => [`sub_${row.id}`, row]));
  const byEndpoint = new Map(named.map((row) => [row.endpoint, row]));
  const successors = new Map(renewed.map((row) => [row.deviceId, row]));

  return events.map((event) => {
    const { userId = reporter.userId, subscriptionId, auth, deviceId, at } = event;
    if (userId !== undefined) return { person: userPerson(userId), userId, subscriptionId: null };
    const row = subscriptionId ? byId.get(subscriptionId) : byEndpoint.get(addressOf(event) ?? "");
    const proved = row && provesOwnership(row, { auth: auth && toBase64Url(auth), deviceId });
    if (!reporter.trusted && !proved) throw notProved(event);
    if (!row)
      throw fieldError(
        "NOT_FOUND",
        at + (subscriptionId ? "subscriptionId" : "endpoint"),
        "is no subscription of this app",
      );
    const current = successors.get(row.deviceId) ?? row;
    // An inactive device cannot tell us that its user has logged out.
    const owner = reporter.trusted || current.inactiveReason === null ? current.userId : null;
    const person = owner === null ? devicePerson(current.id) : userPerson(owner);
    return { person, userId: owner, subscriptionId: current.id };
  });
}

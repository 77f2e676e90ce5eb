import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { subscriptions } from "../schema.ts";

/* A person is `user:…` or `device:…`, as in `trackedEvents`. */

export function userIdIn(person: SQLWrapper): SQL<string | null> {
  return sql`iif(substr(${person}, 1, 5) = 'user:', substr(${person}, 6), NULL)`;
}

export function deviceIdIn(person: SQLWrapper): SQL<number | null> {
  return sql`iif(substr(${person}, 1, 7) = 'device:', CAST(substr(${person}, 8) AS INTEGER), NULL)`;
}

/** A device's user, if it has one. Otherwise the person. */
export function ownerOf(person: SQLWrapper): SQL<string> {
  return sql`${sql`coalesce((SELECT 'user:' || ${subscriptions.userId} FROM ${subscriptions}
    WHERE ${subscriptions.id} = ${deviceIdIn(person)}), ${person})`}`;
}

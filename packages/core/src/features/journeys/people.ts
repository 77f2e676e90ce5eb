import type { Filter } from "@shirase/contract/filters";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { askFilters, type Question } from "../../audience/ask-filters.ts";
import { userIdIn } from "../../audience/events/person-sql.ts";
import { subscriptions } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";

/* A person is `user:…` or `device:…`, as in `trackedEvents`. */

export function splitPerson(person: string): { userId: string | null; subscriptionId: number | null } {
  const id = person.slice(person.indexOf(":") + 1);
  return person.startsWith("user:") ? { userId: id, subscriptionId: null } : { userId: null, subscriptionId: +id };
}

/** Selects the person and, for a user, their devices: a run that began before they logged in is theirs too. */
export function withDevices(appId: string, person: SQLWrapper): SQL {
  return sql`SELECT ${person} UNION ALL SELECT 'device:' || ${subscriptions.id} FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.userId} = ${userIdIn(person)}`;
}

/**
 * Runs a pure function that asks filters of people. What it has asked and D1 has not yet answered is asked for all of
 * them at once, and it is run again. So a page makes a query for each filter in a row, and not for each person.
 */
export async function withAnswers<Result>(
  core: Core,
  appId: string,
  run: (matches: (person: string, filter: Filter) => boolean) => Result,
): Promise<Result> {
  const answers = new Map<Filter, Map<string, boolean>>();
  for (;;) {
    const open: (Question & { person: string })[] = [];
    const result = run((person, filter) => {
      const known = answers.get(filter) ?? new Map<string, boolean>();
      answers.set(filter, known);
      if (!known.has(person)) {
        open.push({ ...splitPerson(person), person, filter });
        known.set(person, false);
      }
      return known.get(person) as boolean;
    });
    if (open.length === 0) return result;
    const found = await askFilters(core, appId, open);
    for (const [index, { person, filter }] of open.entries()) answers.get(filter)?.set(person, found[index] as boolean);
  }
}

import { fieldError } from "@shirase/contract/errors";
import type { NotificationQuery } from "@shirase/contract/notifications";
import { and, desc, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { idPrefix } from "../../platform/ids.ts";
import { DAY } from "../../platform/time.ts";
import { CAMPAIGN, notifications, shownText } from "../store/schema.ts";

/** One request searches this many notifications, in steps between which other teams' queries run. */
const SEARCH_STEPS = 10;
const ROWS_PER_STEP = 500;
/** Of each notification. A push's whole text fits. */
const SEARCHED_CHARACTERS = 8000;

/** An id begins with the time of its creation, in digits that last until this. */
const LAST_ID_TIME = 36 ** 9 - 1;
const firstIdAt = (time: number): string => idPrefix("ntf", Math.min(Math.max(0, time), LAST_ID_TIME));

/** Both ends are included, and a date stands for the whole of its day in UTC. */
export function narrowedBy({ from, to, campaign }: NotificationQuery): SQL | undefined {
  const start = from === undefined ? undefined : Date.parse(from);
  const end = to === undefined ? undefined : Date.parse(to) + (to.includes("T") ? 1 : DAY);
  if (start !== undefined && end !== undefined && end <= start)
    throw fieldError("INVALID_INPUT", "to", "must not be before from");
  return and(
    start === undefined ? undefined : gte(notifications.id, firstIdAt(start)),
    end === undefined ? undefined : lt(notifications.id, firstIdAt(end)),
    campaign === undefined ? undefined : eq(CAMPAIGN, campaign),
  );
}

const { message } = notifications;
const VARIANT_TEXTS = sql`(SELECT group_concat(concat_ws(' ', value ->> 'title', value ->> 'body'), ' ')
  FROM json_each(${message}, '$.experiment.variants'))`;
const TEXT = sql<string>`substr(concat_ws(' ', ${CAMPAIGN}, ${shownText("title")},
  ${shownText("body")}, ${VARIANT_TEXTS}), 1, ${SEARCHED_CHARACTERS})`;

/** SQLite knows the case only of ASCII letters, so the comparing is done here. */
const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

/**
 * The newest of the selected notifications below an id that have each of the words. `searchedTo` is set where it
 * stopped short of both `limit` and the end.
 */
export async function searchHistory(
  core: Core,
  selected: (below: string) => SQL | undefined,
  { search, below, limit }: { search: string; below: string; limit: number },
): Promise<{ ids: string[]; searchedTo: string | null }> {
  const words = fold(search).split(/\s+/);
  const ids: string[] = [];
  let searchedTo = below;
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const rows = await core.db
      .select({ id: notifications.id, text: TEXT })
      .from(notifications)
      .where(selected(searchedTo))
      .orderBy(desc(notifications.id))
      .limit(ROWS_PER_STEP);
    for (const { id, text } of rows) {
      const folded = fold(text);
      if (id === search || words.every((word) => folded.includes(word))) ids.push(id);
      searchedTo = id;
    }
    if (rows.length < ROWS_PER_STEP || ids.length >= limit) return { ids: ids.slice(0, limit), searchedTo: null };
  }
  return { ids, searchedTo };
}

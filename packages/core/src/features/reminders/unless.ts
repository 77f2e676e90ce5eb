import type { Filter } from "@shirase/contract/filters";
import { and, eq, sql } from "drizzle-orm";
import { askFilters } from "../../audience/ask-filters.ts";
import type { StoredFilters } from "../../audience/segments.ts";
import type { Planning } from "../../delivery/plan/decide.ts";
import type { Candidate } from "../../delivery/plan/policies.ts";
import { type LoadedPolicy, skip } from "../../delivery/store/policy.ts";
import { among } from "../../platform/sql.ts";
import { NAMES_SEGMENT, reminders } from "./schema.ts";

const UNLESS = sql<string | null>`${reminders.script} -> '$.unless'`;

/** It is asked as an occurrence or a snooze is planned, which is when that is due. */
export const unlessMatched: LoadedPolicy<Candidate, Planning> = {
  async load(core, { app }, candidates) {
    const ids = candidates.flatMap(({ message: { reminder } }) => (reminder?.conditional ? reminder.id : []));
    if (ids.length === 0) return () => undefined;
    const rows = await core.db
      .select({ id: reminders.id, userId: reminders.userId, unless: UNLESS })
      .from(reminders)
      .where(among(reminders.id, ids));
    const asked = rows.flatMap(({ unless, ...row }) =>
      unless ? { ...row, filter: JSON.parse(unless) as Filter } : [],
    );
    const answers = await askFilters(core, app.id, asked);
    const done = new Set(asked.filter((_, index) => answers[index]).map(({ id }) => id));
    return ({ message }) => (done.has(message.reminder?.id ?? 0) ? skip("unless_matched") : undefined);
  },
};

export const filtersOfReminders: StoredFilters = (appId) =>
  sql`SELECT 'the reminder ' || ${reminders.label} AS owner, ${UNLESS} AS filter
    FROM ${reminders} INDEXED BY reminders_segments WHERE ${and(eq(reminders.appId, appId), NAMES_SEGMENT)}`;

import { sql } from "drizzle-orm";
import type { StoredFilters } from "../audience/segments.ts";
import { drafts } from "./schema.ts";

/** A draft's filter can be half made, so only the segments that it names are taken from it. */
export const filtersOfDrafts: StoredFilters = (appId) =>
  sql`SELECT 'the draft ' || coalesce(nullif(${drafts.send} ->> '$.title', ''), ${drafts.label}) AS owner,
      json_object('segment', part.atom) AS filter
    FROM ${drafts} CROSS JOIN json_tree(${drafts.send}, '$.to') AS part
    WHERE ${drafts.appId} = ${appId} AND instr(${drafts.send}, '"segment"')
      AND part.key = 'segment' AND part.type = 'text'`;

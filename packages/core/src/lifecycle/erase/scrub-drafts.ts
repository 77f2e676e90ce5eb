import { sql } from "drizzle-orm";
import { drafts } from "../../content/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import { among, bare } from "../../platform/sql.ts";
import { listHas, withoutItems } from "./json-lists.ts";

const USER_IDS = "$.to.userIds";

/** A draft for the user alone goes. The others lose the id, under a new revision, so that an open page cannot save it back. */
export function scrubUserFromDrafts(appId: string, userId: string): Statement[] {
  const { send, revision } = drafts;
  const naming = sql`${drafts.appId} = ${appId} AND instr(${send}, ${JSON.stringify(userId)})`;
  return [
    sql`DELETE FROM ${drafts} WHERE ${naming} AND ${listHas(send, USER_IDS, [userId])}
      AND json_array_length(${withoutItems(send, USER_IDS, [userId])}, ${USER_IDS}) = 0`,
    ...[USER_IDS, "$.exceptUserIds"].map(
      (
        path,
      ) => sql`UPDATE ${drafts} SET ${bare(send)} = ${withoutItems(send, path, [userId])}, ${bare(revision)} = ${revision} + 1
        WHERE ${naming} AND ${listHas(send, path, [userId])}`,
    ),
    sql`UPDATE ${drafts} SET ${bare(send)} = json_remove(${send}, '$.digest.actor'), ${bare(revision)} = ${revision} + 1
      WHERE ${naming} AND ${send} ->> '$.digest.actor' = ${userId}`,
  ];
}

export function deleteDraftsTo(appId: string, endpoints: string[]): Statement {
  return sql`DELETE FROM ${drafts} WHERE ${drafts.appId} = ${appId} AND ${among(sql`${drafts.send} ->> 'endpoint'`, endpoints)}`;
}

import { sql } from "drizzle-orm";
import { notifications } from "../../delivery/store/schema.ts";
import { schedules } from "../../features/reminders/schema.ts";
import { among, bare, chunked, startsWith } from "../../platform/sql.ts";
import { ERASED_TEXT, type ErasedUser, type Erasure } from "./erasure.ts";
import { listHas, withItem, withoutItems } from "./json-lists.ts";
import { scrubSelected } from "./scrub-logs.ts";

/** Each can name 20,000 users. */
const SCHEDULES_PER_STEP = 10;
const USER_IDS = "$.to.userIds";
const EXCEPTED = "$.exceptUserIds";

/** Takes the user out of the app's schedules, and then out of the notifications that those have made. */
export async function scrubSchedules(erasure: Erasure, user: ErasedUser): Promise<void> {
  const { audience, script, exceptErased, revision } = schedules;
  const named = [user.id];
  const naming = await erasure.read(sql<{ id: number }>`SELECT ${schedules.id} FROM ${schedules}
    WHERE ${schedules.appId} = ${erasure.appId} AND instr(${audience}, ${JSON.stringify(user.id)})`);
  const namingIds = naming.map(({ id }) => id);
  for (const ids of chunked(namingIds, SCHEDULES_PER_STEP)) {
    // The revision stops a run that was made from the earlier row.
    const update = sql`UPDATE ${schedules} SET ${bare(revision)} = ${revision} + 1`;
    const selected = among(schedules.id, ids);
    await erasure.commit([
      sql`${update}, ${bare(audience)} = ${withoutItems(audience, EXCEPTED, named)},
          ${bare(exceptErased)} = ${withItem(exceptErased, user.hash)}
        WHERE ${selected} AND ${listHas(audience, EXCEPTED, named)}`,
      sql`${update}, ${bare(audience)} = ${withoutItems(audience, USER_IDS, named)}
        WHERE ${selected} AND ${listHas(audience, USER_IDS, named)}`,
      sql`UPDATE ${schedules} SET ${bare(script)} = json_set(${script}, '$.payload', json(${JSON.stringify(ERASED_TEXT)}))
        WHERE ${selected} AND json_array_length(${audience}, ${USER_IDS}) = 0`,
    ]);
  }
  const { appId, occurrence } = notifications;
  const runs = sql`${appId} = ${erasure.appId} AND ${occurrence} IS NOT NULL AND ${startsWith(occurrence, "schedule:")}`;
  await scrubSelected(erasure, runs, { user, endpoints: [] });
}

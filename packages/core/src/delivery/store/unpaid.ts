import { type SQL, sql } from "drizzle-orm";

/**
 * What a notification stores beyond the 8 kB that each of its pushes and inbox entries pays for. The triggers that keep
 * `storedBytes` hold the same sum. A reminder's or a schedule's run counts once it has finished.
 */
const UNPAID_BYTES = [
  "800 + coalesce(length(CAST(message AS BLOB)), 0) + 3 * length(CAST(source AS BLOB))",
  "+ iif(length(source) < 500, 0, 170 * (coalesce(json_array_length(source, '$.audience.userIds'), 0)",
  "+ coalesce(json_array_length(source, '$.audience.exceptUserIds'), 0)))",
  "+ (skipped + missed) * iif(message IS NULL, 600, 100) - 8192 * (planned - skipped - missed + entries)",
].join(" ");

/** A finished notification that counts in the pool `logs`. Cron prunes these early when there are too many. */
export const UNPAID_LOG: SQL = sql.raw(`finishedAt IS NOT NULL AND ${UNPAID_BYTES} > 0`);

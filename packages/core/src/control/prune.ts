import { sql } from "drizzle-orm";
import { transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { invitations, logins, mailCounts, oneTimeTokens } from "./schema.ts";

const ROWS_PER_RUN = 500;

/** A cron duty. KV drops its own copies when they expire. */
export async function pruneAccounts(core: Core): Promise<void> {
  await transact(
    core,
    [logins, oneTimeTokens, invitations, mailCounts].map(
      (table) => sql`DELETE FROM ${table} WHERE rowid IN (
        SELECT rowid FROM ${table} WHERE expiresAt <= ${core.now()} LIMIT ${ROWS_PER_RUN})`,
    ),
  );
}

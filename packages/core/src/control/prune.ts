import { lte, sql } from "drizzle-orm";
import { transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { deleteSome } from "../platform/steps.ts";
import { invitations, logins, mailCounts, oneTimeTokens } from "./schema.ts";

const ROWS_PER_RUN = 500;

/** A cron duty. KV drops its own copies when they expire. */
export async function pruneAccounts(control: Control): Promise<void> {
  await transact(
    control,
    [logins, oneTimeTokens, invitations, mailCounts].map((table) =>
      deleteSome(table, lte(sql`${table.expiresAt}`, control.now()), ROWS_PER_RUN),
    ),
  );
}

import { ShiraseError } from "@shirase/contract/errors";
import { sql } from "drizzle-orm";
import type { Core } from "./core.ts";

/** D1 reports it with every result. */
export async function databaseBytes(core: Core): Promise<number> {
  return (await core.db.run(sql`SELECT 1`)).meta.size_after;
}

export function storageFull(): ShiraseError {
  return new ShiraseError(
    "STORAGE_FULL",
    "This service's database is nearly full and takes no new data. Reading, stopping and deleting still work. Contact its operator.",
  );
}

/** D1's words for a database and for an account that is full, and SQLite's. Drizzle puts them in the error's `cause`. */
export function isFullError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error.cause instanceof Error) return isFullError(error.cause);
  return /Exceeded maximum DB size|maximum account storage limit|database or disk is full/.test(error.message);
}

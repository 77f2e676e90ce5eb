import { DrizzleQueryError } from "drizzle-orm";

export type LogFields = Record<string, string | number | boolean | null | undefined>;
export type Log = (level: "info" | "warn" | "error", event: string, fields: LogFields) => void;

export const writeLog: Log = (level, event, fields) => console[level](JSON.stringify({ level, event, ...fields }));

/** Drizzle's own message quotes the bound values, which hold payloads and endpoints, so only its cause is told. */
export function describeError(error: unknown): string {
  if (error instanceof DrizzleQueryError) return describeError(error.cause);
  return error instanceof Error ? (error.stack ?? error.message) : String(error);
}

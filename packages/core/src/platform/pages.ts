import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import { serialOf } from "./ids.ts";

/** Makes a page from up to `limit + 1` items: the extra one only tells that there is more. */
export function toPage<Item extends { id: string } | { label: string }>(items: Item[], limit: number): Page<Item> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { data: items.slice(0, limit), nextCursor: last ? ("id" in last ? last.id : last.label) : null };
}

export function badCursor(): ShiraseError {
  return fieldError("INVALID_INPUT", "cursor", "must be a nextCursor that this list gave");
}

/** For lists that run from the newest serial id down: the serial that the page starts below. */
export function serialCursor(prefix: string, cursor: string | undefined): number {
  const serial = cursor === undefined ? Number.MAX_SAFE_INTEGER : serialOf(prefix, cursor);
  if (serial === 0) throw badCursor();
  return serial;
}

/** The same for ids made by `newId`. */
export function idCursor(prefix: string, cursor: string | undefined): string {
  if (cursor !== undefined && !cursor.startsWith(`${prefix}_`)) throw badCursor();
  return cursor ?? `${prefix}_~`;
}

import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { Preferences } from "@shirase/contract/preferences";

/** A change's value, or the old one where it is left out. `null` is a value: it clears. */
export function kept<Value>(changed: Value | undefined, old: Value): Value {
  return changed === undefined ? old : changed;
}

export function changePreferences(old: Preferences, change: Preferences = {}): Preferences {
  const categories = change.categories
    ? { ...old.categories, ...change.categories }
    : kept(change.categories, old.categories);
  if (Object.keys(categories ?? {}).length > LIMITS.categories) {
    throw fieldError(
      "INVALID_INPUT",
      "preferences.categories",
      `would come to more than ${LIMITS.categories}. Clear them first, with null`,
    );
  }
  return {
    categories: categories ?? undefined,
    quietHours: kept(change.quietHours, old.quietHours) ?? undefined,
    pausedUntil: kept(change.pausedUntil, old.pausedUntil) ?? undefined,
  };
}

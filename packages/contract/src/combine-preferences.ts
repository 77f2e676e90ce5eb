import type { Preferences } from "./preferences.ts";

// Apart from the schema, because the preferences element has no room for zod.

/** The user's choices hold on all their devices; a device's own fill in the rest. */
export function combinePreferences(device: Preferences, user: Preferences = {}): Preferences {
  return { ...device, ...user, categories: { ...device.categories, ...user.categories } };
}

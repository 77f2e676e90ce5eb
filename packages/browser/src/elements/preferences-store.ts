import { combinePreferences } from "@shirase/contract/combine-preferences";
import { choicesOf } from "../choices.ts";
import type { ShiraseError } from "../error.ts";
import type { Page } from "../page.ts";
import type { Preferences } from "../types.ts";
import type { Settings } from "./preferences-draft.ts";

export async function readSettings(page: Page): Promise<Settings> {
  const [device, user] = await Promise.all([page.device(), page.session && page.shirase.me.get()]);
  const { preferences, topics } = choicesOf(device);
  return {
    preferences: combinePreferences(preferences, user?.preferences),
    topics,
    locale: device?.locale ?? user?.locale ?? null,
  };
}

/** What is cleared on the user must be cleared on the device too, or the device's own would take its place. */
function clearing(change: Preferences = {}, own: Preferences): Preferences | undefined {
  const fields = (["quietHours", "pausedUntil"] as const).filter((field) => change[field] === null && own[field]);
  return fields.length ? Object.fromEntries(fields.map((field) => [field, null])) : undefined;
}

/** Saves to the user, or with no login to the device. `savedHere` means that the server has yet to hear of it. */
export async function saveSettings(page: Page, change: Partial<Settings>): Promise<"saved" | "savedHere"> {
  const { shirase, session } = page;
  const { preferences, topics, locale } = change;
  const picksLanguage = locale !== undefined;
  if (session && (preferences || picksLanguage)) await shirase.me.update({ preferences, locale });

  const before = await page.device();
  const own = session ? clearing(preferences, choicesOf(before).preferences) : preferences;
  const changes = [
    own && shirase.setPreferences(own),
    topics && shirase.setTopics(topics),
    // The device's language comes before the user's.
    picksLanguage && (!session || before?.locale) && shirase.setLocale(session ? null : locale),
  ].filter(Boolean);
  const results = await Promise.allSettled(changes);
  const errors = results.flatMap((result) => (result.status === "rejected" ? (result.reason as ShiraseError) : []));
  // The device keeps a change for later unless the server refused its fields, or the browser could not store it.
  const lost = errors.find((error) => error.name !== "ShiraseError" || error.issues?.length);
  if (lost) throw lost;
  return errors.length ? "savedHere" : "saved";
}

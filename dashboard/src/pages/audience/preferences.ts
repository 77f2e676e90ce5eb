import type { Preferences } from "@shirase/contract/preferences";
import { formatInstant } from "../../format.ts";

export function categoriesOff({ categories }: Preferences): string[] {
  return Object.entries(categories ?? {}).flatMap(([name, wanted]) => (wanted ? [] : name));
}

/** Each choice of a person's that keeps pushes from them, in words. */
export function describePreferences(preferences: Preferences): string[] {
  const { pausedUntil, quietHours } = preferences;
  const off = categoriesOff(preferences);
  return [
    pausedUntil && Date.parse(pausedUntil) > Date.now() ? `Paused until ${formatInstant(pausedUntil)}` : [],
    quietHours ? `Quiet from ${quietHours.start} to ${quietHours.end}` : [],
    off.length > 0 ? `Turned off: ${off.join(", ")}` : [],
  ].flat();
}

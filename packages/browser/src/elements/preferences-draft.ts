import type { Preferences } from "../types.ts";

/** Hours, by the name of the choice. */
export const PAUSES = { hour: 1, day: 24, week: 168 };

/** The form's fields while a person edits them. */
export interface Draft {
  categories: Map<string, boolean>;
  topics: Set<string>;
  quiet: boolean;
  start: string;
  end: string;
  /** The pause that is running, if one is. */
  pausedUntil: string | null;
  pause: "notPaused" | "until" | keyof typeof PAUSES;
}

export function toDraft({ categories, quietHours, pausedUntil }: Preferences, topics: string[]): Draft {
  const running = pausedUntil && Date.parse(pausedUntil) > Date.now() ? pausedUntil : null;
  return {
    categories: new Map(Object.entries(categories ?? {})),
    topics: new Set(topics),
    quiet: !!quietHours,
    ...(quietHours ?? { start: "22:00", end: "07:00" }),
    pausedUntil: running,
    pause: running ? "until" : "notPaused",
  };
}

function pauseEnd({ pause, pausedUntil }: Draft): string | null {
  if (pause === "notPaused") return null;
  return pause === "until" ? pausedUntil : new Date(Date.now() + PAUSES[pause] * 3_600_000).toISOString();
}

export function toPreferences(draft: Draft): Preferences {
  const { categories, quiet, start, end } = draft;
  return {
    categories: Object.fromEntries(categories),
    quietHours: quiet ? { start, end } : null,
    pausedUntil: pauseEnd(draft),
  };
}

/** Names with their labels, from `meals, water` or from `{"meals": "Meal reminders"}`. */
export function parseChoices(attribute: string | null): [name: string, label: string][] {
  const text = attribute?.trim() ?? "";
  if (text.startsWith("{")) return Object.entries(JSON.parse(text));
  const names = text.split(",").map((name) => name.trim());
  return names.filter(Boolean).map((name) => [name, name]);
}

import type { Preferences } from "../types.ts";

/** Hours, by the name of the choice. */
export const PAUSES = { hour: 1, day: 24, week: 168 };

/** What is in force for this person on this device. */
export interface Settings {
  preferences: Preferences;
  topics: string[];
  locale: string | null;
}

/** The form's fields. A draft holds only those that the person has changed. */
export interface Fields {
  [category: `category:${string}`]: boolean;
  [topic: `topic:${string}`]: boolean;
  quiet: boolean;
  start: string;
  end: string;
  pause: "notPaused" | "until" | keyof typeof PAUSES;
  /** Empty for the browser's. */
  locale: string;
}
export type Draft = Partial<Fields>;

export function toFields({ preferences, topics, locale }: Settings): Fields {
  const { categories, quietHours, pausedUntil } = preferences;
  return {
    ...Object.fromEntries(Object.entries(categories ?? {}).map(([name, on]) => [`category:${name}`, on])),
    ...Object.fromEntries(topics.map((name) => [`topic:${name}`, true])),
    quiet: !!quietHours,
    ...(quietHours ?? { start: "22:00", end: "07:00" }),
    pause: pausedUntil && Date.parse(pausedUntil) > Date.now() ? "until" : "notPaused",
    locale: locale ?? "",
  };
}

export function withDraft(settings: Settings, draft: Draft): Fields {
  // Someone who is changing the times wants quiet hours, also if they were turned off elsewhere meanwhile.
  return { ...toFields(settings), ...(("start" in draft || "end" in draft) && { quiet: true }), ...draft } as Fields;
}

function named(fields: Draft, prefix: string): [name: string, on: boolean][] {
  const entries = Object.entries(fields).filter(([key]) => key.startsWith(prefix));
  return entries.map(([key, on]) => [key.slice(prefix.length), !!on]);
}

/** Only what the draft changes. Quiet hours and topics are sent whole, so `settings` should be fresh. */
export function toChange(settings: Settings, draft: Draft): Partial<Settings> {
  const fields = withDraft(settings, draft);
  const { quiet, start, end } = fields;
  const { pause, locale } = draft;
  const categories = named(draft, "category:");
  const preferences: Preferences = {};
  if (categories.length) preferences.categories = Object.fromEntries(categories);
  if ("quiet" in draft || "start" in draft || "end" in draft) preferences.quietHours = quiet ? { start, end } : null;
  if (pause && pause !== "until") {
    preferences.pausedUntil =
      pause === "notPaused" ? null : new Date(Date.now() + PAUSES[pause] * 3_600_000).toISOString();
  }

  const change: Partial<Settings> = {};
  if (Object.keys(preferences).length) change.preferences = preferences;
  if (named(draft, "topic:").length) change.topics = named(fields, "topic:").flatMap(([name, on]) => (on ? name : []));
  if (locale !== undefined) change.locale = locale || null;
  return change;
}

import type { Content } from "@shirase/contract/content";
import { EXPERIMENT_FIELDS, type Experiment, type Variant } from "@shirase/contract/experiments";

export interface StoredExperiment extends Experiment {
  /** Set when a test is decided, and never changed: it is what the rest were sent. */
  winner?: { index: number; significant: boolean };
}

/** Parts the fields that divide an audience from a payload's others. */
export function splitExperiment<Payload extends Experiment>(
  payload: Payload,
): [Experiment | undefined, Omit<Payload, keyof Experiment>] {
  const { variants, test, holdout, spreadOver, ...rest } = payload;
  return [dividesAudience(payload) ? { variants, test, holdout, spreadOver } : undefined, rest];
}

export function dividesAudience(payload: Experiment): boolean {
  return EXPERIMENT_FIELDS.some((field) => payload[field]);
}

export function variantContent(content: Content, { name: _name, ...own }: Variant): Content {
  return { ...content, ...own };
}

/** Readers of a translation that the variants share all see one text, and so only blur the comparison. */
export function sharedTranslationWarnings(content: Content, variants: Variant[]): string[] {
  const languages = Object.keys(content.locales ?? {}).join(", ");
  const untranslated = variants.filter(({ title, body, locales }) => (title || body) && !locales);
  if (!languages || untranslated.length < 2) return [];
  return [`Readers of ${languages} get the same translation in several variants. Give each variant its own locales.`];
}

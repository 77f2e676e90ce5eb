import { match } from "@formatjs/intl-localematcher";

const NO_MATCH = "und";
/** A broadcast asks the same few questions for every recipient. Visitors choose their tags, so there is a bound. */
const MAX_REMEMBERED = 500;
const remembered = new Map<string, string | undefined>();

/** A language tag and its fallbacks, most exact first: `pt-BR`, then `pt`. */
function localeChain(locale: string): string[] {
  const parts = locale.split("-");
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("-"));
}

function scriptOf(tag: string): string | undefined {
  return new Intl.Locale(tag).maximize().script;
}

/** Bokmål and Nynorsk are the two written forms of Norwegian. */
function languageOf(tag: string): string {
  return tag.replace(/-.*/, "").replace(/^n[bn]$/, "no");
}

function closest(tags: string[], locale: string): string | undefined {
  const parent = localeChain(locale).find((tag) => tags.includes(tag));
  if (parent && scriptOf(parent) === scriptOf(locale)) return parent;
  // Best fit would also give a Welsh reader the English text, though the default text may be the Welsh one.
  const related = tags.filter((tag) => languageOf(tag) === languageOf(locale));
  if (related.length === 0) return undefined;
  const best = match([locale], related, NO_MATCH, { algorithm: "best fit" });
  return related.includes(best) ? best : parent;
}

/** The key of `texts` that is closest to `locale` within its language, if there is one. */
export function bestLocale(texts: Record<string, unknown> | undefined, locale: string | null): string | undefined {
  if (!texts || !locale) return undefined;
  if (Object.hasOwn(texts, locale)) return locale;
  const tags = Object.keys(texts);
  const question = `${locale} ${tags}`;
  if (!remembered.has(question)) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(question, closest(tags, locale));
  }
  return remembered.get(question);
}

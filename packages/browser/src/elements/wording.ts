import { closestLanguage, type Language } from "./language.ts";

export type Translations<Words> = Record<Language, Words>;

export interface Wording<Words> {
  words: Words;
  /** The language that they are in, and that dates are written in. */
  lang: string;
  rightToLeft?: boolean;
}

/** `own` is a `words` attribute: JSON in the language `tag`. What it leaves out is in the closest built-in language. */
export function wordingOf<Words>(translations: Translations<Words>, tag: string, own: string | null): Wording<Words> {
  const language = closestLanguage(tag);
  const wording: Wording<Words> = { words: translations[language], lang: language };
  try {
    if (own) {
      wording.words = { ...wording.words, ...JSON.parse(own) };
      const locale = new Intl.Locale(tag.replaceAll("_", "-"));
      wording.lang = locale.baseName;
      wording.rightToLeft = /Adlm|Arab|Hebr|Nkoo|Rohg|Syrc|Thaa/.test(`${locale.maximize().script}`);
    }
  } catch (error) {
    console.warn(`Shirase: words or lang: ${error}`);
  }
  return wording;
}

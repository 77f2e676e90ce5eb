import type { Page } from "../page.ts";

export const LANGUAGES = ["en", "ja", "ko"] as const;
export type Language = (typeof LANGUAGES)[number];

/**
 * What the contract's `bestLocale` picks among these languages, which a test holds it to. That function's data alone
 * is larger than an element may be.
 */
export function closestLanguage(tag: string): Language {
  try {
    const { language } = new Intl.Locale(tag.replaceAll("_", "-")).maximize();
    return LANGUAGES.find((known) => known === language) ?? "en";
  } catch {
    // A `lang` attribute can hold anything.
    return "en";
  }
}

export function tagOf(page: Page, host?: HTMLElement): string {
  const tag = host?.lang || page.locale || (host ?? document.body).closest<HTMLElement>("[lang]")?.lang;
  return tag || navigator.language;
}

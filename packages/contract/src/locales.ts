/** A language tag and its fallbacks, most exact first: `pt-BR`, then `pt`. */
function localeChain(locale: string | null): string[] {
  const parts = locale?.split("-") ?? [];
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("-"));
}

/** The key of `texts` that suits a reader of `locale` best, if any does. */
export function bestLocale(texts: Record<string, unknown> | undefined, locale: string | null): string | undefined {
  return texts && localeChain(locale).find((tag) => Object.hasOwn(texts, tag));
}

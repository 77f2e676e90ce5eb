import { type Choice, parseChoices } from "./choices.ts";

const COMMON_LANGUAGES =
  "ar,bn,cs,da,de,el,en,es,fa,fi,fr,he,hi,hu,id,it,ja,ko,nb,nl,pl,pt,ro,ru,sv,th,tr,uk,vi,zh-Hans,zh-Hant";

/** A language's name in that language, which its reader can find on a page in any other. */
function nativeName(tag: string): string {
  try {
    return new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag;
  }
}

/** The language in force is among them, whatever the site lists. */
export function languageChoices(attribute: string | null, current: string | null): Choice[] {
  const listed = parseChoices(attribute ?? COMMON_LANGUAGES, nativeName);
  const missing = listed.length && current && !listed.some(([tag]) => tag === current);
  return missing ? [[current, nativeName(current)], ...listed] : listed;
}

import type { ComponentProps, ReactNode } from "react";
import { splitList } from "../format.ts";
import { type Options, SuggestField } from "./fields.tsx";

const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

export function languageName(tag: string): string {
  return names.of(tag) ?? tag;
}

/** Undefined unless it names a language. "Japanese" is a well-formed tag too, which no device would ever match. */
export function toLanguageTag(typed: string): string | undefined {
  try {
    const locale = new Intl.Locale(typed.trim().replaceAll("_", "-"));
    return locale.language.length <= 3 && names.of(locale.language) ? locale.toString() : undefined;
  } catch {
    // Intl refuses by throwing.
    return undefined;
  }
}

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const VARIANTS = ["en-GB", "en-US", "es-419", "fil", "fr-CA", "pt-BR", "pt-PT", "zh-Hans", "zh-Hant"];

/** Intl has no list of its languages, so each pair of letters is tried. */
export const LANGUAGES: Options = Object.fromEntries(
  [...LETTERS.flatMap((first) => LETTERS.map((second) => first + second)), ...VARIANTS]
    .filter((tag) => toLanguageTag(tag) === tag)
    .sort()
    .map((tag) => [tag, languageName(tag)]),
);

export function explainLanguage(typed: string): string {
  const [tag, name] = Object.entries(LANGUAGES).find(
    ([, name]) => name.toLowerCase() === typed.trim().toLowerCase(),
  ) ?? ["pt-BR", languageName("pt-BR")];
  return `Pick a language from the list, or type its tag, such as ${tag} for ${name}.`;
}

/** The form refuses to submit while this holds anything but language tags. */
export function LanguageField(props: Omit<ComponentProps<typeof SuggestField>, "suggestions">): ReactNode {
  return (
    <SuggestField
      {...props}
      suggestions={LANGUAGES}
      onChange={({ target }) => {
        const wrong = splitList(target.value).find((typed) => !toLanguageTag(typed));
        target.setCustomValidity(wrong ? explainLanguage(wrong) : "");
      }}
    />
  );
}

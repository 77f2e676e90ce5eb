import { bestLocale } from "@shirase/contract/locales";
import { expect, test } from "vitest";
import { closestLanguage, LANGUAGES } from "./language.ts";

test("the elements pick the language that a push in the same languages would", () => {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const tags = [
    ...letters.flatMap((first) => letters.map((second) => first + second)),
    ...["ja-JP", "ja-US", "ja-Hira", "jpn", "ko-KP", "ko-Hang-KR", "kor", "en-IN", "zh-Hant-TW", "jam", "kok", "ryu"],
  ];
  const texts = Object.fromEntries(LANGUAGES.map((language) => [language, {}]));
  const asPush = (tag: string) => bestLocale(texts, Intl.getCanonicalLocales(tag)[0]) ?? "en";
  expect(tags.filter((tag) => closestLanguage(tag) !== asPush(tag))).toEqual([]);
});

test("a tag as people write it is understood, and one that is none means English", () => {
  expect(["JA_jp", "Japanese!", ""].map(closestLanguage)).toEqual(["ja", "en", "en"]);
});

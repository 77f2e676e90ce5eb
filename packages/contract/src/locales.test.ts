import { expect, test } from "vitest";
import { bestLocale } from "./locales.ts";

test.each([
  ["zh-TW", "zh-Hans zh-Hant", "zh-Hant"],
  ["zh-CN", "zh-Hant zh-Hans", "zh-Hans"],
  ["zh-HK", "zh-TW", "zh-TW"],
  ["zh-HK", "zh zh-TW", "zh-TW"],
  ["zh-TW", "zh-CN", undefined],
  ["zh-TW", "zh", "zh"],
  ["nb-NO", "no", "no"],
  ["ja", "ja-JP", "ja-JP"],
  ["de-AT", "de-DE", "de-DE"],
  ["de-AT", "de-DE de", "de"],
  ["en-AU", "en-GB en", "en"],
  ["es-MX", "es-ES es-419", "es-419"],
  ["pt-BR", "pt-PT pt-BR pt", "pt-BR"],
  ["en-US-u-ca-gregory", "ja en-GB", "en-GB"],
  ["cy", "en", undefined],
  ["da", "no", undefined],
  ["fr", "ja ko", undefined],
  ["japanese", "ja", undefined],
  [null, "ja", undefined],
])("a reader of %s, with texts in %s, gets %s", (locale, tags, expected) => {
  const texts = Object.fromEntries(tags.split(" ").map((tag) => [tag, {}]));
  expect(bestLocale(texts, locale)).toBe(expected);
});

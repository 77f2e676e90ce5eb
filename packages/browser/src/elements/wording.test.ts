import { expect, test, vi } from "vitest";
import { WORDS } from "./inbox-words.ts";
import { wordingOf } from "./wording.ts";

test.each([
  ["ar", null, "Notifications", "en", undefined],
  ["ar_EG", '{"title": "الإشعارات"}', "الإشعارات", "ar-EG", true],
  ["he", '{"title": "התראות"}', "התראות", "he", true],
  ["de", '{"title": "Mitteilungen"}', "Mitteilungen", "de", false],
  ["ja", '{"more": "次へ"}', "お知らせ", "ja", false],
])("in %s with the words %s, the title is %s", (tag, own, title, lang, rightToLeft) => {
  expect(wordingOf(WORDS, tag, own)).toEqual({ words: expect.objectContaining({ title }), lang, rightToLeft });
});

test("words that are no JSON leave the built-in ones, and the console says why", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  expect(wordingOf(WORDS, "ko", "{title: 1}")).toEqual({ words: WORDS.ko, lang: "ko" });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("words or lang"));
  warn.mockRestore();
});

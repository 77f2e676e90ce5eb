import type { FeedItem } from "@shirase/contract/feeds";
import { isWebUrl } from "@shirase/contract/fields";
import type { Entry } from "./entries.ts";
import { htmlToText, imagesIn, titleToText } from "./html.ts";
import { type FeedDocument, secured } from "./read-feed.ts";

const TITLE_LENGTH = 120;
const SUMMARY_LENGTH = 240;
const NAME_LENGTH = 80;
const CATEGORIES = 10;
/** Of the link and the image together. With the longest title and summary, a push then stays within its size. */
const URL_ROOM = 2048;
/** How much of a title's or a post's markup is looked at. */
const TITLE_MARKUP = 2000;
const POST_MARKUP = 100_000;

const graphemes = new Intl.Segmenter();

/** One line of at most `length` UTF-16 units, cut between graphemes. */
function oneLine(text: string, length: number): string {
  const line = text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (line.length <= length) return line;
  const end = graphemes.segment(line.slice(0, 2 * length)).containing(length - 1)?.index;
  return `${line.slice(0, end).trimEnd()}…`;
}

function plainTitle(title: string | undefined, length: number): string {
  return oneLine(titleToText(title?.slice(0, TITLE_MARKUP) ?? ""), length);
}

export function titleOf({ title, base }: FeedDocument): string {
  return plainTitle(title, TITLE_LENGTH) || new URL(base).hostname;
}

function usableUrl(link: string | undefined, base: string): string | undefined {
  if (!link?.trim() || !URL.canParse(link, base)) return undefined;
  const url = secured(new URL(link, base), base);
  return isWebUrl(url) ? url : undefined;
}

export function toItem(entry: Entry, document: FeedDocument, siteUrl: string): FeedItem {
  const base = entry.bases.reduce<string>((outer, inner) => usableUrl(inner, outer) ?? outer, document.base);
  const texts = entry.texts.map(({ value = "", isHtml }) => ({ value: value.slice(0, POST_MARKUP), isHtml }));
  const summaries = texts.map(({ value, isHtml }) => oneLine(isHtml ? htmlToText(value) : value, SUMMARY_LENGTH));
  const link = usableUrl(entry.link, base) ?? siteUrl;
  const images = [...entry.images, ...texts.flatMap(({ value, isHtml }) => (isHtml ? imagesIn(value) : []))];
  const fits = (url: string | undefined): boolean => url !== undefined && url.length + link.length <= URL_ROOM;
  return {
    title: plainTitle(entry.title, TITLE_LENGTH) || titleOf(document),
    summary: summaries.find(Boolean) ?? titleOf(document),
    link,
    image: images.map((image) => usableUrl(image, base)).find(fits) ?? null,
    author: plainTitle(entry.author, NAME_LENGTH) || null,
    categories: entry.categories.slice(0, CATEGORIES).flatMap((name) => plainTitle(name, NAME_LENGTH) || []),
  };
}

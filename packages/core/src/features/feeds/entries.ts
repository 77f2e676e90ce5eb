import { LIMITS } from "@shirase/contract/limits";
import { type AtomFeed, type JsonFeed, type MediaNs, parseFeed, type RssFeed } from "feedsmith";

/** One item of a feed of any format, still as the site wrote it. */
export interface Entry {
  id?: string;
  title?: string;
  link?: string;
  /** The summary first, then the content. */
  texts: { value?: string; isHtml: boolean }[];
  images: (string | undefined)[];
  author?: string;
  categories: (string | undefined)[];
  date?: string;
  /** `xml:base`, outermost first. */
  bases: (string | undefined)[];
}

export interface Entries {
  title?: string;
  /** Newest first. */
  entries: Entry[];
}

function mediaImages(media: MediaNs.ItemOrFeed | undefined): Entry["images"] {
  const all = media ? [media, ...(media.groups ?? [])] : [];
  const isImage = ({ medium, type }: MediaNs.Content): boolean => (medium ?? type ?? "image").startsWith("image");
  const pictures = all.flatMap(({ contents = [], thumbnails = [] }) => [...contents.filter(isImage), ...thumbnails]);
  // Blogger's thumbnail is 72 pixels wide, and WordPress.com lists the author's avatar. Neither is the post's picture.
  return pictures
    .filter(({ width, url }) => (!width || width > 100) && !url?.includes("gravatar.com/avatar/"))
    .map(({ url }) => url);
}

/** RDF's items have a part of these fields. */
function fromRss(item: RssFeed.Item<string> & { rdf?: { about?: string } }, base?: string): Entry {
  const { guid, enclosures = [], dc } = item;
  const permalink = guid?.isPermaLink !== false && /^https?:/.test(guid?.value ?? "") ? guid?.value : undefined;
  return {
    id: guid?.value ?? item.rdf?.about,
    title: item.title,
    link: item.link ?? permalink,
    texts: [item.description, item.content?.encoded].map((value) => ({ value, isHtml: true })),
    images: [
      ...mediaImages(item.media),
      ...enclosures.filter(({ type }) => type?.startsWith("image/")).map(({ url }) => url),
      item.itunes?.image,
    ],
    author: dc?.creators?.[0] ?? item.authors?.[0]?.name,
    categories: item.categories?.map(({ name }) => name) ?? dc?.subjects ?? [],
    date: item.pubDate ?? dc?.dates?.[0],
    bases: [base, item.xml?.base],
  };
}

function fromAtom(entry: AtomFeed.Entry<string>, feed: AtomFeed.Feed<string>): Entry {
  const { links = [] } = entry;
  const enclosed = links.filter(({ rel, type }) => rel === "enclosure" && type?.startsWith("image/"));
  const alternates = links.filter(({ rel = "alternate" }) => rel === "alternate");
  return {
    id: entry.id,
    title: entry.title?.value,
    link: (alternates.find(({ type = "html" }) => type.includes("html")) ?? alternates[0])?.href,
    texts: [entry.summary, entry.content].map((text) => ({
      value: text?.value,
      isHtml: /html/.test(text?.type ?? ""),
    })),
    images: [...mediaImages(entry.media), ...enclosed.map(({ href }) => href)],
    author: (entry.authors ?? feed.authors)?.[0]?.name,
    categories: entry.categories?.map(({ label, term }) => label ?? term) ?? [],
    date: entry.published ?? entry.updated,
    bases: [feed.xml?.base, entry.xml?.base],
  };
}

function fromJson(item: JsonFeed.Item<string>, feed: JsonFeed.Feed<string>): Entry {
  return {
    id: item.id,
    title: item.title,
    link: item.url ?? item.external_url,
    texts: [
      { value: item.summary, isHtml: false },
      { value: item.content_text, isHtml: false },
      { value: item.content_html, isHtml: true },
    ],
    images: [item.image, item.banner_image],
    author: (item.authors ?? feed.authors)?.[0]?.name,
    categories: item.tags ?? [],
    date: item.date_published ?? item.date_modified,
    bases: [],
  };
}

function inFeedOrder(text: string): Entries {
  const { format, feed } = parseFeed(text);
  if (format === "json") return { title: feed.title, entries: feed.items?.map((item) => fromJson(item, feed)) ?? [] };
  if (format === "atom")
    return { title: feed.title?.value, entries: feed.entries?.map((entry) => fromAtom(entry, feed)) ?? [] };
  return { title: feed.title, entries: feed.items?.map((item) => fromRss(item, feed.xml?.base)) ?? [] };
}

/** Undefined if it has no date, or one that cannot be read. */
export function timeOf({ date = "" }: Entry): number | undefined {
  // RFC 5322, section 4.3: a zone whose name is not known, such as CET, counts as UTC.
  return Date.parse(date) || Date.parse(date.replace(/ [A-Z]{1,5}$/, " GMT")) || undefined;
}

/** Throws feedsmith's errors. Items with no date count as the newest, in the feed's order. */
export function parseEntries(text: string): Entries {
  const { title, entries } = inFeedOrder(text);
  const timed = entries.map((entry) => ({ entry, time: timeOf(entry) ?? Number.MAX_SAFE_INTEGER }));
  const newest = timed.sort((a, b) => b.time - a.time).slice(0, LIMITS.feedItems);
  return { title, entries: newest.map(({ entry }) => entry) };
}

import { LIMITS } from "@shirase/contract/limits";
import { DetectError } from "feedsmith";
import type { Services } from "../../platform/core.ts";
import { type Download, download, FeedError, type Validators } from "./download.ts";
import { type Entries, parseEntries } from "./entries.ts";
import { feedLinkIn } from "./html.ts";

export interface FeedDocument extends Entries, Validators {
  /** The address to read again. A redirect may be temporary, so it is the one before any. */
  feedUrl: string;
  /** Where it came from in the end. */
  base: string;
}

/** Where WordPress and Ghost, Hugo, and Jekyll keep a feed that the theme does not link to. */
const USUAL_PATHS = ["/feed/", "/index.xml", "/feed.xml"];

function isPage(text: string): boolean {
  return /^\s*<(!doctype html|html)/i.test(text);
}

function hasTooManyNodes(text: string): boolean {
  const opening = /[<{[]/g;
  let count = 0;
  while (count <= LIMITS.feedNodes && opening.test(text)) count++;
  return count > LIMITS.feedNodes;
}

/** Undefined if it is no feed at all. */
function toDocument(feedUrl: string, { url, text, etag, lastModified }: Download): FeedDocument | undefined {
  // A page about feeds can quote one.
  if (!text || isPage(text)) return undefined;
  if (hasTooManyNodes(text)) {
    const limit = LIMITS.feedNodes.toLocaleString("en");
    throw new FeedError(`The feed has more than the limit of ${limit} tags. Have the site list fewer posts in it.`);
  }
  try {
    return { ...parseEntries(text), feedUrl, base: url, etag, lastModified };
  } catch (error) {
    if (error instanceof DetectError) return undefined;
    throw new FeedError(`${url} is a feed that cannot be parsed: ${(error as Error).message.slice(0, 200)}`);
  }
}

function notAFeed({ url, text }: Download): FeedError {
  const what = !text?.trim() ? "nothing" : isPage(text) ? "a web page" : "something else";
  return new FeedError(`${url} gave ${what} in place of an RSS, Atom or JSON feed.`);
}

async function withinTime<Result>(read: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), LIMITS.feedSeconds * 1000);
  try {
    return await read(controller.signal);
  } finally {
    clearTimeout(timer);
  }
}

async function readAt(core: Services, url: string, signal: AbortSignal): Promise<FeedDocument> {
  const downloaded = await download(core, url, signal);
  const document = toDocument(url, downloaded);
  if (!document) throw notAFeed(downloaded);
  return document;
}

/** Reads a feed whose address is known. Null if it has not changed. */
export function readFeed(core: Services, feedUrl: string, known?: Validators): Promise<FeedDocument | null> {
  return withinTime(async (signal) => {
    const downloaded = await download(core, feedUrl, signal, known);
    const document = downloaded.text === null ? null : toDocument(feedUrl, downloaded);
    if (document === undefined) throw notAFeed(downloaded);
    return document;
  });
}

/** A theme can link to `http:` long after the site has moved to https. */
export function secured(link: URL, base: string): string {
  const { protocol, host } = new URL(base);
  return link.protocol === "http:" && link.host === host ? protocol + link.href.slice("http:".length) : link.href;
}

/** Reads the feed at `url`, or the one that the page there leads to. */
export function findFeed(core: Services, url: string): Promise<FeedDocument> {
  return withinTime(async (signal) => {
    const page = await download(core, url, signal);
    const itself = toDocument(url, page);
    if (itself) return itself;

    // No later link stands in for one that fails: it may be of one post's comments, which would then be pushed.
    const linked = feedLinkIn(page.text ?? "", page.url);
    if (linked && linked.length <= LIMITS.urlLength) return readAt(core, secured(new URL(linked), page.url), signal);

    for (const path of new URL(page.url).pathname === "/" ? USUAL_PATHS : []) {
      try {
        return await readAt(core, new URL(path, page.url).href, signal);
      } catch (error) {
        if (signal.aborted) throw error;
      }
    }
    throw new FeedError(`${notAFeed(page).message} It links to none either, so give the feed's own address.`);
  });
}

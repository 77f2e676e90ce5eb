import { Buffer } from "node:buffer";
import { formatBytes } from "@shirase/contract/bytes";
import { LIMITS } from "@shirase/contract/limits";
import { decodeBuffer } from "encoding-sniffer";
import type { Services } from "../../platform/core.ts";
import { targetProblem } from "../../platform/target.ts";

/** The site's fault or its owner's, in words for that owner. */
export class FeedError extends Error {
  constructor(
    message: string,
    /** Milliseconds, where the site asked us to wait. */
    readonly retryAfter = 0,
  ) {
    super(message);
  }
}

export interface Validators {
  etag: string | null;
  lastModified: string | null;
}

export interface Download extends Validators {
  /** After redirects, so the base of relative links. */
  url: string;
  /** Null if it has not changed since the validators were given out. */
  text: string | null;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const VALIDATOR_LENGTH = 256;
const HEADERS = {
  "User-Agent": "Shirase (feed reader)",
  Accept: "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8",
};

async function readBytes({ body }: Response, signal: AbortSignal): Promise<Buffer> {
  if (!body) return Buffer.alloc(0);
  const reader = body.getReader();
  const stop = (): Promise<void> => reader.cancel().catch(() => undefined);
  signal.addEventListener("abort", () => void stop());
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.byteLength;
    if (size > LIMITS.feedBytes) {
      await stop();
      const limit = formatBytes(LIMITS.feedBytes);
      throw new FeedError(`The feed is larger than the limit of ${limit}. Have the site list fewer posts in it.`);
    }
    chunks.push(part.value);
  }
  signal.throwIfAborted();
  return Buffer.concat(chunks);
}

async function toDownload(url: string, response: Response, signal: AbortSignal): Promise<Download> {
  const validator = (name: string): string | null => {
    const value = response.headers.get(name);
    return value && value.length <= VALIDATOR_LENGTH ? value : null;
  };
  const [, charset] = /charset="?([\w:.-]+)/i.exec(response.headers.get("Content-Type") ?? "") ?? [];
  const bytes = await readBytes(response, signal);
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  return { url, text, etag: validator("ETag"), lastModified: validator("Last-Modified") };
}

function refused(url: string, { status, headers }: Response): FeedError {
  const advice = [401, 403].includes(status) ? " A login or a firewall may be keeping feed readers out." : "";
  return new FeedError(`${url} answered HTTP ${status}.${advice}`, Number(headers.get("Retry-After")) * 1000 || 0);
}

/** Redirects are followed here, so that each hop passes the guard. */
async function follow(core: Services, start: string, signal: AbortSignal, known?: Validators): Promise<Download> {
  const conditions = {
    ...(known?.etag && { "If-None-Match": known.etag }),
    ...(known?.lastModified && { "If-Modified-Since": known.lastModified }),
  };
  let url = start;
  for (let hop = 0; hop <= LIMITS.feedRedirects; hop++) {
    const problem = targetProblem(core.settings, url);
    if (problem) throw new FeedError(`The address leads to ${url}, which ${problem}.`);
    const response = await core.fetch(url, { headers: { ...HEADERS, ...conditions }, redirect: "manual", signal });
    if (response.ok) return toDownload(url, response, signal);
    await response.body?.cancel();
    if (response.status === 304 && known && Object.keys(conditions).length > 0) return { ...known, url, text: null };
    const location = REDIRECTS.includes(response.status) ? response.headers.get("Location") : null;
    if (location === null || location.length > LIMITS.urlLength || !URL.canParse(location, url))
      throw refused(url, response);
    url = new URL(location, url).href;
  }
  throw new FeedError(`The address redirects more than ${LIMITS.feedRedirects} times.`);
}

export async function download(
  core: Services,
  url: string,
  signal: AbortSignal,
  known?: Validators,
): Promise<Download> {
  try {
    return await follow(core, url, signal, known);
  } catch (error) {
    if (error instanceof FeedError) throw error;
    const { name, message } = error as Error;
    if (signal.aborted || name === "TimeoutError")
      throw new FeedError(`The feed did not arrive within the limit of ${LIMITS.feedSeconds} seconds.`);
    throw new FeedError(`${new URL(url).host} could not be reached: ${message.slice(0, 200)}`);
  }
}

import { LIMITS } from "@shirase/contract/limits";
import { sha256 } from "../../platform/secrets.ts";
import { type Entry, timeOf } from "./entries.ts";

/** 60 bits, among a few thousand. */
const FINGERPRINT_LENGTH = 10;
/** Two for each item that a feed can hold, and room for some that have left it and may come back. */
const REMEMBERED = 2 * LIMITS.feedItems + 1000;

/** A site's move to https, or to or from `www`, makes no new posts. */
function withoutScheme(address = ""): string {
  return address.replace(/^https?:\/\/(www\.)?/i, "").replace(/\/$/, "");
}

/** An entry has been seen if any of these has. */
function identities(entry: Entry, sharesLink: boolean): unknown[][] {
  const link = withoutScheme(entry.link);
  const { title, texts } = entry;
  const text = texts.find(({ value }) => value)?.value?.slice(0, 500);
  const time = timeOf(entry);
  // The second outlasts a move to other software, which gives every post a new id.
  if (entry.id)
    return [
      ["id", withoutScheme(entry.id)],
      ["post", link, title, time ?? text],
    ];
  const named = ["named", link, title ?? text];
  // With no id, a corrected title is told from a new post by its link and date.
  return link && !sharesLink ? [named, ["dated", link, time]] : [named];
}

async function fingerprint(identity: unknown[]): Promise<string> {
  return (await sha256(JSON.stringify(identity))).slice(0, FINGERPRINT_LENGTH);
}

/** The entries that are not among `seen`, in their order, and what to remember from now on. */
export async function findNew(entries: Entry[], seen: string[]): Promise<{ unseen: Entry[]; seen: string[] }> {
  const byLink = Map.groupBy(entries, ({ link }) => withoutScheme(link));
  const known = new Set(seen);
  const present: string[] = [];
  const unseen: Entry[] = [];
  for (const entry of entries) {
    const sharesLink = byLink.get(withoutScheme(entry.link))?.length !== 1;
    const prints = await Promise.all(identities(entry, sharesLink).map(fingerprint));
    if (!prints.some((print) => known.has(print))) unseen.push(entry);
    for (const print of prints) known.add(print);
    present.push(...prints);
  }
  return { unseen, seen: [...new Set([...present, ...seen])].slice(0, REMEMBERED) };
}

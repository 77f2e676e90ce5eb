import { type Feed, FeedInput } from "@shirase/contract/feeds";
import { Name } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import { type Api, pagesOf } from "./api.ts";
import type { Row } from "./own-format.ts";

const LabelledFeed = FeedInput.extend({ label: Name });

/** Settings only. What a feed has seen stays behind, since its first read in the new app sends nothing. */
async function readFeeds(api: Api): Promise<Row[]> {
  const feeds: Feed[] = [];
  for await (const page of pagesOf<Feed>(api, "/feeds")) feeds.push(...page);
  return feeds.map(({ label, url, to, payload, maxPerDay, enabled }) => ({
    label,
    url,
    to,
    payload,
    maxPerDay,
    enabled,
  }));
}

export async function feedRows(api: Api): Promise<Row[]> {
  return (await readFeeds(api)).map((feed) => ({ feed }));
}

export function feedStore(api: Api, dryRun: boolean): (row: Row) => Promise<"created" | "changed" | "unchanged"> {
  let stored: Row[] | undefined;
  return async ({ feed }) => {
    stored ??= await readFeeds(api);
    const wanted = parse(LabelledFeed, feed, "feed");
    const { label, ...input } = wanted;
    const before = stored.find((each) => each.label === label);
    if (JSON.stringify(LabelledFeed.safeParse(before).data) === JSON.stringify(wanted)) return "unchanged";
    if (!dryRun) await api("PUT", `/feeds/${encodeURIComponent(label)}`, input);
    return before ? "changed" : "created";
  };
}

import { FeedInput, FeedPreviewInput } from "@shirase/contract/feeds";
import { z } from "zod";
import { Id, READS, type Tool, tool } from "./tool.ts";

export const FEED_TOOLS: Tool[] = [
  tool(
    {
      name: "list_feeds",
      title: "List feeds",
      description: "Lists the feeds whose posts are pushed, with what became of their latest posts and why one fails.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({}),
    },
    (api) => api("GET", "/feeds"),
  ),
  tool(
    {
      name: "preview_feed",
      title: "Preview a feed",
      description: "Finds a site's RSS, Atom or JSON feed, and gives its latest post as a push. Nothing is sent.",
      scope: "full",
      annotations: { readOnlyHint: true, openWorldHint: true },
      input: FeedPreviewInput,
    },
    (api, body) => api("POST", "/feeds/preview", { body }),
  ),
  tool(
    {
      name: "put_feed",
      title: "Push a site's new posts",
      description:
        "Makes or replaces a feed. From then on each new post is pushed to real people: with no `to`, to every subscriber. `enabled: false` pauses it.",
      scope: "full",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: true },
      input: FeedInput.extend({ label: Id }),
    },
    (api, { label, ...body }) => api("PUT", `/feeds/${encodeURIComponent(label)}`, { body }),
  ),
];

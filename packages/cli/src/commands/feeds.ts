import type { Feed, FeedInput, FeedPreview } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { json, wholeNumber } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, counted, show, time } from "../output.ts";

interface Flags {
  json?: boolean;
}

type SetFlags = Flags & Pick<FeedInput, "to" | "payload" | "maxPerDay">;

function statusOf({ enabled, error }: Feed): string {
  return enabled ? (error ? "failing" : "watching") : "paused";
}

function describeFeed(feed: Feed): string[] {
  const { label, feedUrl, url, error, nextReadAt, posts } = feed;
  return [
    `${label} is ${statusOf(feed)}: ${feedUrl ?? url}`,
    ...(error ? [error] : []),
    ...(nextReadAt ? [`It is next read at ${time(nextReadAt)}.`] : []),
    ...posts.map((post) => `${time(post.seenAt)}  ${post.notificationId ?? post.outcome}  ${clipped(post.title)}`),
  ];
}

function describePreview({ title, feedUrl, items, push }: FeedPreview): string[] {
  const found = `Found ${title} at ${feedUrl}, with ${counted(items, "post")}.`;
  return push ? [found, "The latest would be sent as:", push.title, push.body, push.url ?? ""] : [found];
}

function enabling(name: string, description: string, enabled: boolean): Command {
  return command(`${name} <label>`, description, [`feeds ${name} blog`]).action(async (label: string, flags: Flags) => {
    show(flags, await connect().feeds.update(label, { enabled }), describeFeed);
  });
}

export function feedsCommand(): Command {
  const list = withPaging(command("list", "List the feeds", ["feeds"])).action(async (flags: ListFlags) => {
    const { feeds } = connect();
    await showList(flags, "feeds", (paging) => feeds.list(paging), {
      label: (row) => row.label,
      status: statusOf,
      read: (row) => (row.lastReadAt ? time(row.lastReadAt) : "never"),
      url: (row) => row.feedUrl ?? row.url,
    });
  });

  const get = command("get <label>", "Show a feed and its latest new posts", ["feeds get blog"]).action(
    async (label: string, flags: Flags) => show(flags, await connect().feeds.get(label), describeFeed),
  );

  const preview = command("preview <url>", "Find a site's feed, and show its latest post", [
    "feeds preview blog.example.com",
  ]).action(async (url: string, flags: Flags) => show(flags, await connect().feeds.preview({ url }), describePreview));

  const set = command("set <label> <url>", "Push each new post from now on", [
    "feeds set blog blog.example.com",
    `feeds set blog blog.example.com --to '{"topics": ["news"]}' --max-per-day 3`,
  ])
    .option("--to <json>", "the audience (default: everyone)", json)
    .option("--payload <json>", "fields to use in place of the post's own, in Liquid", json)
    .option("--max-per-day <number>", "posts in any 24 hours (default: 24)", (value) => wholeNumber(value))
    .action(async (label: string, url: string, flags: SetFlags) => {
      const { to, payload, maxPerDay } = flags;
      const feed = await connect().feeds.put(label, { url, payload, maxPerDay, ...(to !== undefined && { to }) });
      show(flags, feed, describeFeed);
      if (feed.error) throw new Error("The feed is saved, but could not be read. It will be tried again.");
    });

  const poll = command("poll <label>", "Read it now, and send its new posts", ["feeds poll blog"]).action(
    async (label: string, flags: Flags) => {
      show(flags, await connect().feeds.poll(label), ({ items, sent }) => [
        `It holds ${counted(items, "post")}. Sending ${sent}.`,
      ]);
    },
  );

  const remove = command("delete <label>", "Delete a feed", ["feeds delete blog"]).action(
    async (label: string, flags: Flags) => {
      const { feeds } = connect();
      // The API deletes what is not there without complaint, which would hide a mistyped label.
      await feeds.get(label);
      await feeds.delete(label);
      show(flags, { label, deleted: true }, () => [`Deleted ${label}.`]);
    },
  );

  const pause = enabling("pause", "Stop reading it", false);
  const resume = enabling("resume", "Push its posts again, from now on", true);
  return group("feeds", "Push a site's new posts", [list, get, preview, set, poll, pause, resume, remove]);
}

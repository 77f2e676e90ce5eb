import { z } from "zod";
import { Content } from "./content.ts";
import { Name, Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { StoredTo, To, Transport } from "./notify.ts";
import { refusal } from "./parse.ts";
import { Templating } from "./templating.ts";

/** People paste `blog.example.com`, and browsers hand out `feed://` links. */
function withScheme(typed: string): string {
  const text = typed.trim().replace(/^feed:(\/\/)?/i, "");
  return /^[a-z][a-z\d+.-]*:(?!\d)/i.test(text) ? text : `https://${text}`;
}

const FeedUrl = z
  .string()
  .overwrite(withScheme)
  .refine(
    (text) => text.length <= LIMITS.urlLength && URL.canParse(text),
    refusal("INVALID_URL", "must be the address of a site or of its feed"),
  )
  .meta({
    description: "An RSS, Atom or JSON feed, or a page that links to one.",
    examples: ["https://blog.example.com/"],
  });

export const FeedPayload = Content.partial()
  .extend({ ...Templating.shape, ...Transport.shape, category: Name.optional(), inbox: z.boolean().optional() })
  .meta({ description: "Liquid that sees `item`. Default: the post's title, summary, link and image." });
export type FeedPayload = z.output<typeof FeedPayload>;

export const FeedInput = z.strictObject({
  url: FeedUrl,
  to: To.optional(),
  payload: FeedPayload.optional(),
  maxPerDay: z
    .int()
    .min(1)
    .max(LIMITS.postsPerDay)
    .optional()
    .meta({ description: `Posts sent in any 24 hours. Default: ${LIMITS.defaultPostsPerDay}.` }),
  enabled: z.boolean().optional().meta({ description: "False pauses it. True at first; left out, it is kept." }),
});
export type FeedInput = z.output<typeof FeedInput>;

/** A post as plain text, which a payload sees as `item`. */
export const FeedItem = z.object({
  title: z.string(),
  summary: z.string(),
  link: z.string(),
  image: z.string().nullable(),
  author: z.string().nullable(),
  categories: z.array(z.string()),
});
export type FeedItem = z.output<typeof FeedItem>;

export const FeedPost = z.object({
  title: z.string(),
  link: z.string(),
  seenAt: Timestamp,
  outcome: z.enum(["sent", "too_old", "too_many", "daily_limit"]),
  notificationId: z.string().nullable(),
});
export type FeedPost = z.output<typeof FeedPost>;

export const Feed = z.object({
  label: z.string(),
  url: z.string(),
  feedUrl: z.string().nullable().meta({ description: "Where the feed was found. Null until it has been read." }),
  title: z.string().nullable(),
  to: StoredTo.optional(),
  payload: FeedPayload.optional(),
  maxPerDay: z.int(),
  enabled: z.boolean(),
  items: z.int().meta({ description: "How many it held when it was last read." }),
  lastReadAt: Timestamp.nullable().meta({ description: "The last read that succeeded." }),
  nextReadAt: Timestamp.nullable(),
  error: z.string().nullable().meta({ description: "Why the last read failed, if it did." }),
  failingSince: Timestamp.nullable(),
  posts: z.array(FeedPost).meta({ description: "The latest new posts and what became of each, newest first." }),
});
export type Feed = z.output<typeof Feed>;

export const FeedPoll = z.object({
  items: z.int().meta({ description: "How many the feed holds." }),
  sent: z.int().meta({ description: "The new posts that this read made notifications of." }),
});
export type FeedPoll = z.output<typeof FeedPoll>;

export const FeedPreviewInput = FeedInput.pick({ url: true, payload: true });
export type FeedPreviewInput = z.output<typeof FeedPreviewInput>;

export const FeedPreview = z.object({
  feedUrl: z.string(),
  title: z.string(),
  items: z.int(),
  item: FeedItem.nullable().meta({ description: "The latest post. Null if there is none yet." }),
  push: z
    .object({ title: z.string(), body: z.string(), url: z.string().nullable(), image: z.string().nullable() })
    .nullable()
    .meta({ description: "What that post would look like." }),
});
export type FeedPreview = z.output<typeof FeedPreview>;

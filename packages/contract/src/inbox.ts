import { z } from "zod";
import { Key, Locale, nonEmptyListOf, PageQuery, pageOf, Timestamp, UserId } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const InboxEntry = z.object({
  id: z.string(),
  notificationId: z.string(),
  title: z.string(),
  body: z.string(),
  url: z.string().nullable(),
  icon: z.string().nullable(),
  category: z.string().nullable(),
  data: z.unknown(),
  createdAt: Timestamp,
  readAt: Timestamp.nullable(),
});
export type InboxEntry = z.output<typeof InboxEntry>;

export const InboxQuery = PageQuery.extend({
  locale: Locale.optional().meta({ description: "The reader's language. Default: the user's, else their device's." }),
});
export type InboxQuery = z.output<typeof InboxQuery>;

export const InboxPage = pageOf(InboxEntry).extend({ unread: z.int() });
export type InboxPage = z.output<typeof InboxPage>;

export const Unread = z.object({ unread: z.int() });
export type Unread = z.output<typeof Unread>;

export const ReadAll = z.strictObject({
  upTo: z
    .string()
    .regex(/^inb_[1-9]\d{0,14}$/, "must be an inbox entry's id, such as inb_17")
    .optional()
    .meta({ description: "The newest entry that the user was shown. Later ones stay unread." }),
  resource: Key.optional().meta({ description: "Only the entries about this resource." }),
});
export type ReadAll = z.output<typeof ReadAll>;

export const ResourceChange = z.strictObject({
  userIds: nonEmptyListOf(UserId, LIMITS.importRows).optional().meta({ description: "Left out: everyone." }),
});
export type ResourceChange = z.output<typeof ResourceChange>;

export const ResourceState = z.object({ resource: z.string(), state: z.enum(["revoked", "restored", "resolved"]) });
export type ResourceState = z.output<typeof ResourceState>;

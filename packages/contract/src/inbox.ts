import { z } from "zod";
import { Locale, nonEmptyListOf, PageQuery, pageOf, Timestamp, UserId } from "./fields.ts";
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

export const ResourceChange = z.strictObject({
  userIds: nonEmptyListOf(UserId, LIMITS.importRows).optional().meta({ description: "Left out: everyone." }),
});
export type ResourceChange = z.output<typeof ResourceChange>;

export const ResourceState = z.object({ resource: z.string(), state: z.enum(["revoked", "restored", "resolved"]) });
export type ResourceState = z.output<typeof ResourceState>;

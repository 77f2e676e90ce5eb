import { z } from "zod";
import { Key, Locale, Name, nonEmptyListOf, PageQuery, pageOf, Timestamp, UserId } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const InboxEntry = z.object({
  id: z.string(),
  notificationId: z.string(),
  title: z.string(),
  body: z.string(),
  url: z.string().nullable(),
  icon: z.string().nullable(),
  actions: z.array(
    z.object({ action: z.string(), title: z.string(), url: z.string().nullable(), icon: z.string().nullable() }),
  ),
  tag: z.string().nullable(),
  category: z.string().nullable(),
  data: z.unknown(),
  createdAt: Timestamp,
  readAt: Timestamp.nullable(),
  archived: z.boolean(),
});
export type InboxEntry = z.output<typeof InboxEntry>;

const Flag = z.stringbool({ truthy: ["true", "1"], falsy: ["false", "0"], error: "must be true or false" });

export const InboxQuery = PageQuery.extend({
  locale: Locale.optional().meta({ description: "The reader's language. Default: the user's, else their device's." }),
  unread: Flag.optional().meta({ description: "`true` for only the unread entries, `false` for only the read ones." }),
  archived: Flag.optional().meta({ description: "`true` for the archived entries in place of the others." }),
  category: Name.optional().meta({ description: "Only the entries in this category." }),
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
  category: Name.optional().meta({ description: "Only the entries in this category." }),
});
export type ReadAll = z.output<typeof ReadAll>;

export const InboxTicket = z.object({
  url: z
    .string()
    .meta({ description: 'A WebSocket URL, good for a minute. It gets `{"type":"changed"}` on a change.' }),
});
export type InboxTicket = z.output<typeof InboxTicket>;

export const ResourceChange = z.strictObject({
  userIds: nonEmptyListOf(UserId, LIMITS.importRows).optional().meta({ description: "Left out: everyone." }),
});
export type ResourceChange = z.output<typeof ResourceChange>;

export const ResourceState = z.object({ resource: z.string(), state: z.enum(["revoked", "restored", "resolved"]) });
export type ResourceState = z.output<typeof ResourceState>;

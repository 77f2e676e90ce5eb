import { z } from "zod";
import { identifier, PageQuery, Timestamp } from "./fields.ts";
import { Notification } from "./notifications.ts";

/** It is a body because a secret key must stay out of URLs, and so out of logs. */
export const AppSearch = z.strictObject({
  search: identifier(2048).meta({
    description: "A site's URL or part of its host, an app's id, or a key, its id or its hint.",
  }),
  cursor: PageQuery.shape.cursor,
});
export type AppSearch = z.output<typeof AppSearch>;

export const FoundApp = z.object({
  id: z.string(),
  name: z.string(),
  siteUrl: z.string(),
  deleted: z.boolean(),
  teamId: z.string(),
  teamName: z.string(),
});
export type FoundApp = z.output<typeof FoundApp>;

export const FoundApps = z.object({
  data: z.array(FoundApp),
  nextCursor: z.string().nullable().meta({ description: "Set while there are more apps or databases to search." }),
  unreachableDatabases: z.array(z.int()),
});
export type FoundApps = z.output<typeof FoundApps>;

export const TeamSend = z.object({
  ...Notification.pick({ id: true, kind: true, url: true, body: true }).shape,
  title: z.string().nullable().meta({ description: "Where each recipient has a text of their own, the first one's." }),
  appId: z.string(),
  appName: z.string(),
  sent: z.int(),
  createdAt: Timestamp,
});
export type TeamSend = z.output<typeof TeamSend>;

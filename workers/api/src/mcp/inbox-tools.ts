import { InboxQuery } from "@shirase/contract/inbox";
import { z } from "zod";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

export const INBOX_TOOLS: Tool[] = [
  tool(
    {
      name: "get_inbox",
      title: "Get a user's inbox",
      description:
        "Lists a user's inbox entries, newest first, with their buttons and the unread count. It marks nothing as read.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({
        userId: Id.meta({ description: "The app's own id for the user." }),
        unread: z.boolean().optional().meta({ description: "True for only the unread entries." }),
        archived: z.boolean().optional().meta({ description: "True for the archived entries in place of the others." }),
        category: InboxQuery.shape.category,
        ...page,
      }),
    },
    (api, { userId, ...query }) => api("GET", `/users/${encodeURIComponent(userId)}/inbox`, { query }),
  ),
];

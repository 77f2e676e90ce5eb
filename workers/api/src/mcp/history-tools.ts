import { NotificationQuery } from "@shirase/contract/notifications";
import { z } from "zod";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

export const HISTORY_TOOLS: Tool[] = [
  tool(
    {
      name: "list_notifications",
      title: "Search the history",
      description: "Lists notifications with their counts, newest first, by words, campaign, dates, status or kind.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ ...NotificationQuery.shape, ...page }),
    },
    (api, query) => api("GET", "/notifications", { query }),
  ),
  tool(
    {
      name: "get_notification",
      title: "Get a notification's results",
      description:
        "Gives a notification's payload, counts and conversions and, where it has them, its `variants` with their rates and intervals, its `winner` and its `lift`. A winner or a lift that is not `significant` may be chance, and should be reported as that.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ id: Id }),
    },
    (api, { id }) => api("GET", `/notifications/${encodeURIComponent(id)}`),
  ),
];

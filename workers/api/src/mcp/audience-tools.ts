import { EventInput } from "@shirase/contract/events";
import { ReportQuery } from "@shirase/contract/reports";
import { SubscriptionEdit } from "@shirase/contract/subscriptions";
import { UserInput } from "@shirase/contract/users";
import { z } from "zod";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

const CHANGES = { destructiveHint: true, idempotentHint: true, openWorldHint: false };

const userPath = (userId: string): string => `/users/${encodeURIComponent(userId)}`;

export const AUDIENCE_TOOLS: Tool[] = [
  tool(
    {
      name: "get_user",
      title: "Get a user",
      description: "Gives a user's attributes, tags and preferences, and in `events` what they did lately.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ userId: Id, ...page }),
    },
    async (api, { userId, ...query }) => ({
      user: await api("GET", userPath(userId)),
      events: await api("GET", `${userPath(userId)}/events`, { query }),
    }),
  ),
  tool(
    {
      name: "update_user",
      title: "Update a user",
      description:
        "Merges attributes into a user's, where null removes one, and adds or removes tags. A new user is created.",
      scope: "notify",
      annotations: CHANGES,
      input: UserInput.pick({ attributes: true, addTags: true, removeTags: true }).extend({ userId: Id }),
    },
    (api, { userId, ...body }) => api("PUT", userPath(userId), { body }),
  ),
  tool(
    {
      name: "track_event",
      title: "Track an event",
      description:
        "Reports something that a user or a device did. It cannot be taken back, counts in reports, and can start a journey that sends pushes to them.",
      scope: "notify",
      annotations: { destructiveHint: true, openWorldHint: true },
      input: EventInput.omit({ endpoint: true, auth: true, expoToken: true, deviceId: true }),
    },
    (api, body) => api("POST", "/events", { body }),
  ),
  tool(
    {
      name: "list_known_names",
      title: "List known names",
      description: "Lists the names and types of the attributes, and the events, that filters and templates can use.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({}),
    },
    (api) => api("GET", "/attributes"),
  ),
  tool(
    {
      name: "get_report",
      title: "Get a report",
      description:
        "Gives pushes sent, clicks, conversions and their value by campaign, category or label, between two days.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject(ReportQuery.shape),
    },
    (api, query) => api("GET", "/reports", { query }),
  ),
  tool(
    {
      name: "get_audience_health",
      title: "Get the audience's health",
      description:
        "Gives the devices lost after each recent send, pushes and clicks by week, and the push services that throttle the app.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({}),
    },
    (api) => api("GET", "/reports/audience"),
  ),
];

export const UPDATE_DEVICE: Tool = tool(
  {
    name: "update_device",
    title: "Update a device",
    description: "Merges attributes into a device's, where null removes one, and adds or removes tags.",
    scope: "full",
    annotations: CHANGES,
    input: SubscriptionEdit.pick({ attributes: true, addTags: true, removeTags: true }).extend({
      subscriptionId: Id,
    }),
  },
  (api, { subscriptionId, ...body }) => api("PATCH", `/subscriptions/${encodeURIComponent(subscriptionId)}`, { body }),
);

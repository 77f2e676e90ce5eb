import { JourneyInput, JourneyTest } from "@shirase/contract/journeys";
import { z } from "zod";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

const pathOf = (label: string): string => `/journeys/${encodeURIComponent(label)}`;

export const JOURNEY_TOOLS: Tool[] = [
  tool(
    {
      name: "list_journeys",
      title: "List journeys",
      description:
        "Lists the journeys, with how many people are in each. With `label`, gives that one's steps and their counts.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ label: Id.optional() }),
    },
    (api, { label }) => api("GET", label === undefined ? "/journeys" : pathOf(label)),
  ),
  tool(
    {
      name: "list_user_journeys",
      title: "Show where a user stands",
      description: "Lists a user's runs of journeys, newest first: where each waits, or why it ended.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ userId: Id, ...page }),
    },
    (api, { userId, ...query }) => api("GET", `/users/${encodeURIComponent(userId)}/journeys`, { query }),
  ),
  tool(
    {
      name: "save_journey",
      title: "Save a journey",
      description:
        "Makes or replaces a journey. Unless `enabled` is false, it sends pushes to real people from then on. Durations are seconds, and texts are Liquid that sees `event` and `user`.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: true },
      input: JourneyInput.safeExtend({ label: Id }),
    },
    (api, { label, ...body }) => api("PUT", pathOf(label), { body }),
  ),
  tool(
    {
      name: "test_journey",
      title: "Test a journey",
      description: "Takes one person through a journey now, without its waits. They get real pushes.",
      scope: "notify",
      annotations: { destructiveHint: true, openWorldHint: true },
      input: JourneyTest.safeExtend({ label: Id }),
    },
    (api, { label, ...body }) => api("POST", `${pathOf(label)}/test`, { body }),
  ),
];

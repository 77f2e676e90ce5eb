import { CountInput } from "@shirase/contract/notify";
import { SegmentInput } from "@shirase/contract/segments";
import { z } from "zod";
import { Id, READS, type Tool, tool } from "./tool.ts";

export const SEGMENT_TOOLS: Tool[] = [
  tool(
    {
      name: "count_audience",
      title: "Count an audience",
      description: "Counts the devices that a send would reach, and sends nothing. Use it to try a filter.",
      scope: "notify",
      annotations: READS,
      input: CountInput,
    },
    (api, body) => api("POST", "/audience/count", { body }),
  ),
  tool(
    {
      name: "list_segments",
      title: "List segments",
      description: "Lists the app's saved filters. Send to one with `to.segment`.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({}),
    },
    (api) => api("GET", "/segments"),
  ),
  tool(
    {
      name: "save_segment",
      title: "Save a segment",
      description:
        "Saves a filter under a label. Replacing one changes who gets the schedules and waiting sends that use it.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: SegmentInput.extend({ label: Id }),
    },
    (api, { label, ...body }) => api("PUT", `/segments/${encodeURIComponent(label)}`, { body }),
  ),
  tool(
    {
      name: "delete_segment",
      title: "Delete a segment",
      description: "Deletes a saved filter, unless something still uses it. Nobody is unsubscribed.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: z.strictObject({ label: Id }),
    },
    async (api, { label }) => {
      await api("DELETE", `/segments/${encodeURIComponent(label)}`);
      return { label, deleted: true };
    },
  ),
];

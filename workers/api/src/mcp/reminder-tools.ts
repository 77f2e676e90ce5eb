import { PreviewInput, ReminderInput, SnoozeInput } from "@shirase/contract/reminders";
import { z } from "zod";
import { Id, READS, type Tool, tool } from "./tool.ts";

const named = { userId: Id, label: Id };

function pathOf(userId: string, label?: string): string {
  return `/users/${encodeURIComponent(userId)}/reminders${label ? `/${encodeURIComponent(label)}` : ""}`;
}

export const REMINDER_TOOLS: Tool[] = [
  tool(
    {
      name: "preview_recurrence",
      title: "Preview a recurrence",
      description: "Gives the next times at which a reminder or a schedule with this rule would go out.",
      scope: "notify",
      annotations: READS,
      input: PreviewInput,
    },
    (api, body) => api("POST", "/schedules/preview", { body }),
  ),
  tool(
    {
      name: "list_reminders",
      title: "List a user's reminders",
      description: "Lists one user's recurring reminders, with when each next goes out.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({ userId: Id }),
    },
    (api, { userId }) => api("GET", pathOf(userId)),
  ),
  tool(
    {
      name: "put_reminder",
      title: "Set a reminder",
      description:
        "Makes or replaces a recurring reminder for a real person, at their local time. `enabled: false` pauses it.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: true },
      input: ReminderInput.safeExtend(named),
    },
    (api, { userId, label, ...body }) => api("PUT", pathOf(userId, label), { body }),
  ),
  tool(
    {
      name: "snooze_reminder",
      title: "Snooze a reminder",
      description: "Sends a reminder's latest occurrence to its user again after that many seconds.",
      scope: "notify",
      annotations: { destructiveHint: false, openWorldHint: true },
      input: SnoozeInput.extend(named),
    },
    (api, { userId, label, ...body }) => api("POST", `${pathOf(userId, label)}/snooze`, { body }),
  ),
];

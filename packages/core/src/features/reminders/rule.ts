import { LIMITS } from "@shirase/contract/limits";
import type { ReminderInput } from "@shirase/contract/reminders";
import type { Message } from "../../content/message.ts";
import type { Script } from "./schema.ts";

export function toScript({
  category = null,
  bypassQuietHours = false,
  grace = LIMITS.defaultGrace,
  payload,
}: ReminderInput): Script {
  return { category, bypassQuietHours, grace, payload };
}

/** The label is the collapse key, so a phone that was off gets the latest occurrence and not a burst of them. */
export function scriptMessage(label: string, { category, bypassQuietHours, grace, payload }: Script): Message {
  const { urgency, ...content } = payload;
  return {
    content,
    urgency,
    ttl: grace,
    collapseKey: label,
    category: category ?? undefined,
    bypassQuietHours,
    recurring: true,
  };
}

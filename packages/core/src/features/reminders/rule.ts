import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { ReminderInput, RuleFields } from "@shirase/contract/reminders";
import type { App } from "../../apps/app.ts";
import { checkMessage, type Message } from "../../content/message.ts";
import { checkRecurrence, toRecurrence } from "./recurrence.ts";
import type { Whole } from "./rule-templates.ts";
import type { ReminderRow } from "./schema.ts";

/** What reminders and schedules have in common: what is sent, and when. */
export type Rule = Pick<ReminderRow, "label" | "time" | "days" | "pattern" | "timezone" | "enabled" | "script">;

/** The input replaces the whole of the `old` rule, except that a pause outlasts it. */
export function toRule(label: string, input: Whole<ReminderInput>, old?: Rule): Rule {
  const { category = null, bypassQuietHours = false, grace = LIMITS.defaultGrace, payload } = input;
  return {
    label,
    ...toRecurrence(input),
    timezone: input.timezone ?? null,
    enabled: input.enabled ?? old?.enabled ?? true,
    script: { category, bypassQuietHours, grace, payload, inbox: input.inbox, unless: input.unless },
  };
}

/** The rule as the API shows it, and as `toRule` takes it back. */
export function ruleFields({ label, time, days, pattern, timezone, enabled, script }: Rule): RuleFields {
  return { label, time, days, ...pattern, timezone, enabled, ...script };
}

export function sameRule(a: Rule, b: Rule): boolean {
  return JSON.stringify(ruleFields(a)) === JSON.stringify(ruleFields(b));
}

export function checkReminder(app: App, input: Whole<ReminderInput>, path = ""): void {
  const { payload } = input;
  checkRecurrence(input, path);
  checkMessage({ content: payload, scopes: payload.vars && { vars: payload.vars } }, app, `${path}payload.`);
  if (new TextEncoder().encode(JSON.stringify(payload)).length > LIMITS.reminderBytes) {
    const problem = `must be at most ${LIMITS.reminderBytes} bytes, all languages together`;
    throw fieldError("PAYLOAD_TOO_LARGE", `${path}payload`, problem);
  }
}

/** The label is the collapse key, so a phone that was off gets the latest occurrence and no burst. */
export function ruleMessage({ label, script }: Rule): Message {
  const { category, bypassQuietHours, grace, payload } = script;
  const { urgency, template, vars, ...content } = payload;
  return {
    content,
    template,
    scopes: vars && { vars },
    urgency,
    ttl: grace,
    collapseKey: label,
    category: category ?? undefined,
    bypassQuietHours,
    recurring: true,
  };
}

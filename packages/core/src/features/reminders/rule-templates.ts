import { Content } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import type { ReminderInput, RuleFields } from "@shirase/contract/reminders";
import { type Templates, withTemplate } from "../../content/resolve.ts";

/** A reminder's or a schedule's input, with its template copied in. */
export type Whole<Input extends ReminderInput> = Input & Pick<RuleFields, "payload">;

const TAKEN = new Set([...Object.keys(Content.shape), "urgency", "vars"]);

/** As a rule that was read back or exported does. It can be saved again after its template is deleted. */
function holdsCopy<Input extends ReminderInput>(input: Input): input is Whole<Input> {
  const { title, body, vars } = input.payload;
  return title !== undefined && body !== undefined && vars !== undefined;
}

/** A rule has settings of its own for the rest of a template. Its category stands in, so that opt-outs hold. */
export function withRuleTemplate<Input extends ReminderInput>(input: Input, found: Templates, path = ""): Whole<Input> {
  const label = input.payload.template ?? "";
  const template = found.get(label);
  if (!template && holdsCopy(input)) return input;
  if (!template) return { ...input, payload: withTemplate(input.payload, found, `${path}payload.`) };
  if (template.private || template.push === false) {
    const problem = `is ${template.private ? "private" : "for the inbox only"}, which a reminder or a schedule cannot be`;
    throw fieldError("INVALID_INPUT", `${path}payload.template`, problem);
  }
  const { title, body } = template;
  const taken = Object.fromEntries(Object.entries(template).filter(([field]) => TAKEN.has(field)));
  return {
    ...input,
    category: input.category === undefined ? template.category : input.category,
    payload: withTemplate(input.payload, new Map([[label, { ...taken, title, body }]]), `${path}payload.`),
  };
}

/** An exported reminder is imported as it is, whatever its template has gained since. */
export function withImportedTemplate<Input extends ReminderInput>(
  input: Input,
  found: Templates,
  path: string,
): Whole<Input> {
  return holdsCopy(input) ? input : withRuleTemplate(input, found, path);
}

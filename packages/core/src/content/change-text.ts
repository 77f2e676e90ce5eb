import type { Content } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import type { Templating } from "@shirase/contract/templating";
import type { App } from "../apps/app.ts";
import type { Core } from "../platform/core.ts";
import { type Message, toMessage } from "./message.ts";
import { resolvePayload } from "./resolve.ts";

/** A named template replaces all of the content, and none of the rules of delivery. `vars` replaces the earlier ones. */
export async function changeText(
  core: Core,
  app: App,
  message: Message,
  { template, vars, ...text }: Partial<Content> & Templating,
): Promise<Message> {
  if (template === undefined) {
    const scopes = vars ? { ...message.scopes, vars } : message.scopes;
    return { ...message, content: { ...message.content, ...text }, scopes };
  }
  const whole = await resolvePayload(core, app, { ...text, template, vars: vars ?? message.scopes?.vars }, "");
  const { content, scopes, private: hidden } = toMessage(whole, "users", false);
  if (hidden && !message.private)
    throw fieldError("INVALID_INPUT", "template", "is private, and this send is not. Cancel it, and send anew");
  return { ...message, content, template, scopes: { ...message.scopes, ...scopes } };
}

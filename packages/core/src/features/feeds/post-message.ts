import { fieldError } from "@shirase/contract/errors";
import type { FeedItem, FeedPayload, FeedPreview } from "@shirase/contract/feeds";
import { LIMITS } from "@shirase/contract/limits";
import type { WholePayload } from "@shirase/contract/notify";
import type { App } from "../../apps/app.ts";
import { type Audience, isPersonal } from "../../audience/audience.ts";
import { checkMessage, type Message, toMessage } from "../../content/message.ts";
import { type Rendered, renderFor } from "../../content/render.ts";
import { resolvePayload } from "../../content/resolve.ts";
import type { Core } from "../../platform/core.ts";

const DEFAULTS = {
  title: "{{ item.title }}",
  body: "{{ item.summary }}",
  url: "{{ item.link }}",
  image: "{{ item.image }}",
};

/** The feed's own fields over its template's, over the defaults. Throws if that cannot be sent. */
export async function wholePayload(core: Core, app: App, payload: FeedPayload = {}): Promise<WholePayload> {
  if (new Blob([JSON.stringify(payload)]).size > LIMITS.reminderBytes)
    throw fieldError("PAYLOAD_TOO_LARGE", "payload", `must be at most ${LIMITS.reminderBytes} bytes`);
  const own: FeedPayload = await resolvePayload(core, app, payload, "payload.");
  const { title = DEFAULTS.title, body = DEFAULTS.body, url = DEFAULTS.url, image = DEFAULTS.image } = own;
  const whole = { ...own, title, body, url, image, vars: own.vars ?? {} };
  checkMessage(toMessage(whole, "everyone", false), app, "payload.");
  return whole;
}

function liquidMessage(payload: WholePayload, item: FeedItem, audience: Audience): Message {
  const message = toMessage(payload, audience.kind, isPersonal(audience));
  return { ...message, scopes: { ...message.scopes, item } };
}

function renderForAnyone(message: Message, app: App): Rendered {
  return renderFor(message, { locale: null }, app.siteUrl);
}

function differsByPerson({ content }: Message): boolean {
  return content.locales !== undefined || /\b(user|device)\b/.test(JSON.stringify(content));
}

/** A text that is the same for everyone is rendered here, once, and then costs what a plain broadcast does. */
export function postMessage(app: App, payload: WholePayload, item: FeedItem, audience: Audience): Message {
  const message = liquidMessage(payload, item, audience);
  if (differsByPerson(message)) return message;
  const { content, problem } = renderForAnyone(message, app);
  return problem ? message : { ...message, content, scopes: undefined };
}

export function previewPost(app: App, payload: WholePayload, item: FeedItem): FeedPreview["push"] {
  const message = liquidMessage(payload, item, { kind: "everyone" });
  const { content, problem } = renderForAnyone(message, app);
  if (problem && !differsByPerson(message)) {
    const cause = problem.detail ?? "its title comes out empty";
    throw fieldError("INVALID_INPUT", "payload", `would not send the latest post: ${cause}`);
  }
  return { title: content.title, body: content.body, url: content.url ?? null, image: content.image ?? null };
}

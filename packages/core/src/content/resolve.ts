import type { Wording } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import { NEEDS_INBOX, type Payload } from "@shirase/contract/notify";
import type { TemplatePayload } from "@shirase/contract/templates";
import type { Templating } from "@shirase/contract/templating";
import { and, eq } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import type { Audience } from "../audience/audience.ts";
import type { Core } from "../platform/core.ts";
import { among } from "../platform/sql.ts";
import { checkMessage, type Message, toMessage } from "./message.ts";
import { templates } from "./schema.ts";

export type Templates = Map<string, TemplatePayload>;
type Templated = Partial<Wording> & Templating & Pick<Payload, "inbox" | "push" | "private" | "variants">;

/** The templates that the payloads name. It reads nothing if they name none. */
export async function findTemplates(core: Core, app: App, payloads: Templating[]): Promise<Templates> {
  const labels = [...new Set(payloads.flatMap(({ template }) => template ?? []))];
  if (labels.length === 0) return new Map();
  const rows = await core.db
    .select({ label: templates.label, payload: templates.payload })
    .from(templates)
    .where(and(eq(templates.appId, app.id), among(templates.label, labels)));
  return new Map(rows.map(({ label, payload }) => [label, payload]));
}

/** The payload laid over its template, if it names one. `path` is where its fields stand in the request. */
export function withTemplate<Own extends Templated>(payload: Own, found: Templates, path: string): Own & Wording {
  // The schema lets the title and the body be left out only where a template is named, or every variant has its own.
  const { title = payload.variants?.[0]?.title, body = payload.variants?.[0]?.body } = payload;
  if (payload.template === undefined) return { ...payload, title, body } as Own & Wording;
  const template = found.get(payload.template);
  if (!template) {
    const problem = `no template is labelled "${payload.template}". Save it first, with PUT /templates/:label`;
    throw fieldError("INVALID_INPUT", `${path}template`, problem);
  }
  const own = Object.fromEntries(Object.entries(payload).filter(([, value]) => value !== undefined)) as Own;
  const whole = { ...template, ...own, vars: { ...template.vars, ...payload.vars } };
  if (whole.private && !whole.inbox)
    throw fieldError("INVALID_INPUT", `${path}private`, "needs inbox: true, since only the inbox holds the text");
  if (whole.push === false && !whole.inbox) throw fieldError("INVALID_INPUT", `${path}push`, NEEDS_INBOX.message);
  return whole;
}

export async function resolvePayload<Own extends Templated>(
  core: Core,
  app: App,
  payload: Own,
  path: string,
): Promise<Own & Wording> {
  return withTemplate(payload, await findTemplates(core, app, [payload]), path);
}

/** The checked message of a payload that is Liquid whether or not it asks to be, as a journey's or a feed's is. */
export async function resolveLiquidMessage(
  core: Core,
  app: App,
  payload: Payload,
  { audience, personal, path }: { audience: Audience["kind"]; personal: boolean; path: string },
): Promise<Message> {
  const whole = await resolvePayload(core, app, payload, path);
  const message = toMessage({ ...whole, vars: whole.vars ?? {} }, audience, personal);
  checkMessage(message, app, path);
  return message;
}

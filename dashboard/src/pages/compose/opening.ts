import type { TemplatePayload } from "@shirase/contract/templates";
import type { AppClient } from "../../api/client.ts";
import type { Unfinished } from "./draft.ts";
import type { Stored } from "./use-stored-draft.ts";

export type ComposeSearch = Partial<Record<"user" | "inbox" | "draft" | "duplicate" | "template", string>>;

/** What Compose starts from. */
export interface Opening {
  send: Unfinished;
  stored?: Stored;
}

/** The form holds a copy of a template's fields, so that one which is cleared there stays cleared. */
export function copyOf({ vars = {}, ...fields }: TemplatePayload): Unfinished {
  return { ...fields, vars };
}

async function withTemplateCopied(api: AppClient, { template: label, ...own }: Unfinished): Promise<Unfinished> {
  if (label === undefined) return own;
  const { payload } = await api.get("/templates/:label", { params: { label } });
  return { ...payload, ...own, vars: { ...payload.vars, ...own.vars } };
}

export function blankOpening({ user, inbox }: ComposeSearch): Opening {
  return { send: { to: user ? { userIds: [user] } : undefined, inbox: inbox !== undefined || undefined } };
}

export async function loadOpening(api: AppClient, { draft, duplicate, template }: ComposeSearch): Promise<Opening> {
  if (duplicate) return api.get("/notifications/:id/copy", { params: { id: duplicate } });
  if (!draft) return { send: await withTemplateCopied(api, { template }) };
  const { send, label, revision } = await api.get("/drafts/:label", { params: { label: draft } });
  // A draft is stored unchecked. A send refuses a null `to`, and does not take it for everyone.
  const checked = send.to === null ? { ...send, to: {} } : send;
  return { send: await withTemplateCopied(api, checked), stored: { label, revision } };
}

import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export class Templates extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Template> {
    return list(this.call, "/templates", { ...options, query });
  }
  async get(label: string, options?: RequestOptions): Promise<api.Template> {
    return this.call("GET", path`/templates/${label}`, options);
  }
  /** Sends, reminders and schedules that named it earlier keep the text that it had then. */
  async put(label: string, body: api.TemplateInput, options?: RequestOptions): Promise<api.Template> {
    return this.call("PUT", path`/templates/${label}`, { ...options, body });
  }
  async delete(label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/templates/${label}`, options);
  }
  /** Renders a payload for one person, and sends nothing. */
  async preview(body: api.TemplatePreviewInput, options?: RequestOptions): Promise<api.TemplatePreview> {
    return this.call("POST", "/templates/preview", { ...options, body, repeatable: true });
  }
}

/** Unfinished sends, which members can open in the dashboard's Compose. */
export class Drafts extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.ListedDraft> {
    return list(this.call, "/drafts", { ...options, query });
  }
  async get(label: string, options?: RequestOptions): Promise<api.Draft> {
    return this.call("GET", path`/drafts/${label}`, options);
  }
  /** An earlier send with its audience, to save as a draft or to send again. It stores nothing. */
  async copyOf(notificationId: string, options?: RequestOptions): Promise<api.CopiedSend> {
    return this.call("GET", path`/notifications/${notificationId}/copy`, options);
  }
  async put(label: string, body: api.DraftInput, options?: RequestOptions): Promise<api.Draft> {
    return this.call("PUT", path`/drafts/${label}`, { ...options, body });
  }
  async delete(label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/drafts/${label}`, options);
  }
}

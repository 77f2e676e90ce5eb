import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource, refuseUndefined } from "./resource.ts";

export class Feeds extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Feed> {
    return list(this.call, "/feeds", { ...options, query });
  }
  async get(label: string, options?: RequestOptions): Promise<api.Feed> {
    return this.call("GET", path`/feeds/${label}`, options);
  }
  /** Pushes each post from now on. If the first read fails, the feed is kept and its `error` says why. */
  async put(label: string, body: api.FeedInput, options?: RequestOptions): Promise<api.Feed> {
    refuseUndefined(body, "to");
    return this.call("PUT", path`/feeds/${label}`, { ...options, body });
  }
  /** Pauses or resumes it. */
  async update(label: string, body: api.EnabledInput, options?: RequestOptions): Promise<api.Feed> {
    return this.call("PATCH", path`/feeds/${label}`, { ...options, body });
  }
  async delete(label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/feeds/${label}`, options);
  }
  /** Reads it now, and sends its new posts. */
  async poll(label: string, options?: RequestOptions): Promise<api.FeedPoll> {
    return this.call("POST", path`/feeds/${label}/poll`, { ...options, repeatable: true });
  }
  /** Finds a site's feed and shows its latest post. Nothing is stored or sent. */
  async preview(body: api.FeedPreviewInput, options?: RequestOptions): Promise<api.FeedPreview> {
    return this.call("POST", "/feeds/preview", { ...options, body, repeatable: true });
  }
}

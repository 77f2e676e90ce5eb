import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export class Segments extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Segment> {
    return list(this.call, "/segments", { ...options, query });
  }
  async get(label: string, options?: RequestOptions): Promise<api.Segment> {
    return this.call("GET", path`/segments/${label}`, options);
  }
  /** Saves a filter, to send to as `to: { segment: label }`. */
  async put(label: string, body: api.SegmentInput, options?: RequestOptions): Promise<api.Segment> {
    return this.call("PUT", path`/segments/${label}`, { ...options, body });
  }
  /** It fails with `CONFLICT` while something still uses the segment. */
  async delete(label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/segments/${label}`, options);
  }
}

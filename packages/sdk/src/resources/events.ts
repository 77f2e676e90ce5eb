import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export interface TrackOptions extends RequestOptions {
  /** With the public key, the token of the user whose events they are. */
  userToken?: string;
}

/** An event with no id gets one, so that a retry counts once. */
function identified(event: api.EventInput): api.EventInput {
  return { ...event, id: event.id ?? crypto.randomUUID() };
}

export class Events extends Resource {
  async track(event: api.EventInput, options?: TrackOptions): Promise<api.EventsAccepted> {
    return this.call("POST", "/events", { ...options, body: identified(event), repeatable: true });
  }
  /** Up to 1,000, of which all are stored or none. */
  async trackBatch(events: Iterable<api.EventInput>, options?: TrackOptions): Promise<api.EventsAccepted> {
    const body = { events: Array.from(events, identified) };
    return this.call("POST", "/events/batch", { ...options, body, repeatable: true });
  }
  /** Newest first. */
  ofUser(userId: string, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.TrackedEvent> {
    return list(this.call, path`/users/${userId}/events`, { ...options, query });
  }
  /** The device's own and its user's, newest first. */
  ofSubscription(id: string, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.TrackedEvent> {
    return list(this.call, path`/subscriptions/${id}/events`, { ...options, query });
  }
  /** The names of attributes and events that the app has used. */
  async names(options?: RequestOptions): Promise<api.KnownNames> {
    return this.call("GET", "/attributes", options);
  }
}

import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export class Subscriptions extends Resource {
  /** Registers a device, or updates a known one. */
  async create(body: api.SubscriptionInput, options?: RequestOptions): Promise<api.Registration> {
    return this.call("POST", "/subscriptions", { ...options, body, repeatable: true });
  }
  list(query?: Partial<api.SubscriptionQuery>, options?: RequestOptions): List<api.ListedSubscription> {
    return list(this.call, "/subscriptions", { ...options, query });
  }
  async get(id: string, options?: RequestOptions): Promise<api.Subscription> {
    return this.call("GET", path`/subscriptions/${id}`, options);
  }
  /** Attributes are merged, and `null` removes one. */
  async update(id: string, body: api.SubscriptionEdit, options?: RequestOptions): Promise<api.Subscription> {
    return this.call("PATCH", path`/subscriptions/${id}`, { ...options, body });
  }
  async delete(id: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/subscriptions/${id}`, options);
  }
  /** Like `delete`, by endpoint or Expo token. */
  async unsubscribe(body: api.Unsubscribe, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", "/subscriptions", { ...options, body });
  }
  /** Erases the device, with what was sent to its endpoint. Its user stays. */
  async erase(id: string, options?: RequestOptions): Promise<void> {
    return this.call("POST", path`/subscriptions/${id}/erase`, options);
  }
  /** Unsubscribes every device in `to`, in as many requests as that takes. With `dryRun` it only counts them. */
  async remove(body: Omit<api.Removal, "cursor">, options?: RequestOptions): Promise<{ removed: number }> {
    let [removed, cursor] = [0, undefined as string | undefined];
    do {
      const call = { ...options, body: { ...body, cursor }, repeatable: true };
      const step: api.Removed = await this.call("POST", "/subscriptions/remove", call);
      removed += step.removed;
      cursor = step.nextCursor ?? undefined;
    } while (cursor);
    return { removed };
  }
  /** Up to 1,000. A bad row is reported, and the rest are stored. */
  async import(
    body: { subscriptions: api.SubscriptionImportRow[]; dryRun?: boolean },
    options?: RequestOptions,
  ): Promise<api.ImportResult> {
    return this.call("POST", "/subscriptions/import", { ...options, body, repeatable: true });
  }
  /** What became of each recent notification on this device. */
  deliveries(id: string, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.TracedDelivery> {
    return list(this.call, path`/subscriptions/${id}/deliveries`, { ...options, query });
  }
}

export class VapidKeys extends Resource {
  /** The key that browsers subscribe with. */
  async publicKey(options?: RequestOptions): Promise<api.VapidPublicKey> {
    return this.call("GET", "/vapid-public-key", options);
  }
  /** With how many devices remain on each. */
  list(options?: RequestOptions): List<api.VapidKey> {
    return list(this.call, "/vapid-keys", { ...options });
  }
  /** Imports a pair and makes it current. */
  async import(body: api.VapidKeyInput, options?: RequestOptions): Promise<api.ImportedVapidKey> {
    return this.call("PUT", "/vapid-key", { ...options, body });
  }
  /** Each device is sent under its own key until the snippet moves it. */
  async rotate(options?: RequestOptions): Promise<{ publicKey: string }> {
    return this.call("POST", "/vapid-key/rotate", options);
  }
}

/** An app's data, in the form that the imports take. */
export class Exports extends Resource {
  /** The private keys too. The current pair comes last. */
  vapidKeys(options?: RequestOptions): List<api.VapidKeyPair> {
    return list(this.call, "/export/vapid-keys", { ...options });
  }
  users(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.ExportedUser> {
    return list(this.call, "/export/users", { ...options, query });
  }
  subscriptions(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.ExportedSubscription> {
    return list(this.call, "/export/subscriptions", { ...options, query });
  }
}

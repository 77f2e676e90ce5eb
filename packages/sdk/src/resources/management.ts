import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export class Apps extends Resource {
  /** The app that the key belongs to. */
  async current(options?: RequestOptions): Promise<api.App> {
    return this.call("GET", "/app", options);
  }
  async get(id: string, options?: RequestOptions): Promise<api.App> {
    return this.call("GET", path`/apps/${id}`, options);
  }
  async update(id: string, body: api.AppChange, options?: RequestOptions): Promise<api.App> {
    return this.call("PATCH", path`/apps/${id}`, { ...options, body });
  }
  /** Deletes all its data, and its keys. */
  async delete(id: string, options?: RequestOptions): Promise<void> {
    // A repeat would only be told that its key is unknown.
    return this.call("DELETE", path`/apps/${id}`, { ...options, repeatable: false });
  }
}

export class Keys extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.ApiKey> {
    return list(this.call, "/keys", { ...options, query });
  }
  async create(body: api.KeyInput, options?: RequestOptions): Promise<api.CreatedKey> {
    return this.call("POST", "/keys", { ...options, body });
  }
  async delete(id: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/keys/${id}`, options);
  }
}

/** The secret that signs user tokens. */
export class IdentitySecret extends Resource {
  async get(options?: RequestOptions): Promise<{ identitySecret: string }> {
    return this.call("GET", "/identity-secret", options);
  }
  /** Existing user tokens stop working. */
  async rotate(options?: RequestOptions): Promise<{ identitySecret: string }> {
    return this.call("POST", "/identity-secret/rotate", options);
  }
}

/** For an Expo project with push security. */
export class ExpoAccessToken extends Resource {
  async put(body: { accessToken: string }, options?: RequestOptions): Promise<void> {
    return this.call("PUT", "/expo-access-token", { ...options, body });
  }
  async delete(options?: RequestOptions): Promise<void> {
    return this.call("DELETE", "/expo-access-token", options);
  }
}

export class Webhooks extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Webhook> {
    return list(this.call, "/webhooks", { ...options, query });
  }
  async create(body: api.WebhookInput, options?: RequestOptions): Promise<api.CreatedWebhook> {
    return this.call("POST", "/webhooks", { ...options, body });
  }
  async update(id: string, body: api.WebhookChange, options?: RequestOptions): Promise<api.Webhook> {
    return this.call("PATCH", path`/webhooks/${id}`, { ...options, body });
  }
  async delete(id: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/webhooks/${id}`, options);
  }
  /** Sends a `webhook.test` event. */
  async test(id: string, options?: RequestOptions): Promise<api.WebhookMessage> {
    return this.call("POST", path`/webhooks/${id}/test`, options);
  }
  messages(id: string, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.WebhookMessage> {
    return list(this.call, path`/webhooks/${id}/messages`, { ...options, query });
  }
  async resend(id: string, messageId: string, options?: RequestOptions): Promise<api.WebhookMessage> {
    return this.call("POST", path`/webhooks/${id}/messages/${messageId}/resend`, options);
  }
}

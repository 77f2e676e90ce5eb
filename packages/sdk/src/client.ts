import { type ClientOptions, type Config, readConfig } from "./config.ts";
import { Exports, Subscriptions, VapidKeys } from "./resources/devices.ts";
import { Events } from "./resources/events.ts";
import { Feeds } from "./resources/feeds.ts";
import { Journeys } from "./resources/journeys.ts";
import { Apps, ExpoAccessToken, IdentitySecret, Keys, Webhooks } from "./resources/management.ts";
import { Inbox, Reminders, Resources, Users } from "./resources/people.ts";
import { Reports } from "./resources/reports.ts";
import { Segments } from "./resources/segments.ts";
import { Audience, DeadLetters, Notifications, Schedules, Statistics } from "./resources/sending.ts";
import { Drafts, Templates } from "./resources/templates.ts";
import type { Health } from "./shapes.ts";
import { type RequestOptions, request, type Transport } from "./transport.ts";

export class Shirase {
  // Private at run time too, so that logging a client never prints its key.
  readonly #config: Config;

  /** Any route under /api/v1, with the same retries and errors as the methods below. */
  readonly request: Transport = (method, path, call) => request(this.#config, method, `/api/v1${path}`, call);

  readonly notifications = new Notifications(this.request);
  readonly audience = new Audience(this.request);
  readonly segments = new Segments(this.request);
  readonly schedules = new Schedules(this.request);
  readonly templates = new Templates(this.request);
  readonly drafts = new Drafts(this.request);
  readonly feeds = new Feeds(this.request);
  readonly journeys = new Journeys(this.request);
  readonly deadLetters = new DeadLetters(this.request);
  readonly stats = new Statistics(this.request);
  readonly reports = new Reports(this.request);
  readonly subscriptions = new Subscriptions(this.request);
  readonly vapidKeys = new VapidKeys(this.request);
  readonly exports = new Exports(this.request);
  readonly users = new Users(this.request);
  readonly events = new Events(this.request);
  readonly reminders = new Reminders(this.request);
  readonly inbox = new Inbox(this.request);
  readonly resources = new Resources(this.request);
  readonly apps = new Apps(this.request);
  readonly keys = new Keys(this.request);
  readonly identitySecret = new IdentitySecret(this.request);
  readonly expoAccessToken = new ExpoAccessToken(this.request);
  readonly webhooks = new Webhooks(this.request);

  constructor(options: ClientOptions = {}) {
    this.#config = readConfig(options);
  }

  /** The origin that it talks to. */
  get url(): string {
    return this.#config.url;
  }

  health(options?: RequestOptions): Promise<Health> {
    return request(this.#config, "GET", "/healthz", options);
  }
}

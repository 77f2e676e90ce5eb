import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource, refuseUndefined } from "./resource.ts";

export interface SendOptions extends RequestOptions {
  /** A repeat with the same key gets the first answer and sends nothing. Default: a random one for this call. */
  idempotencyKey?: string;
}

/** A send with these fields. With no template or variants, it needs words of its own. */
type Worded<Field extends keyof api.Notify> = Pick<api.Notify, Field> &
  ([Field & ("template" | "variants")] extends [never] ? { title: string; body: string } : unknown);

export class Notifications extends Resource {
  /** With neither `to` nor `endpoint`, it goes to everyone. */
  async send<Field extends keyof api.Notify>(
    notification: Worded<Field>,
    options?: SendOptions,
  ): Promise<api.Accepted> {
    return this.accept("/notify", notification, options);
  }
  /** One notification to up to 100 endpoints. */
  async sendBatch(batch: api.NotifyBatch, options?: SendOptions): Promise<api.Accepted> {
    return this.accept("/notify/batch", batch, options);
  }
  /** Up to 500 notifications, each to one user. */
  async sendBulk(bulk: api.NotifyBulk, options?: SendOptions): Promise<api.Accepted> {
    return this.accept("/notify/bulk", bulk, options);
  }
  list(query?: Partial<api.NotificationQuery>, options?: RequestOptions): List<api.Notification> {
    return list(this.call, "/notifications", { ...options, query });
  }
  async get(id: string, options?: RequestOptions): Promise<api.NotificationDetail> {
    return this.call("GET", path`/notifications/${id}`, options);
  }
  /** Only while it is still `changeable`. */
  async update(id: string, body: api.NotificationChange, options?: RequestOptions): Promise<api.NotificationDetail> {
    return this.call("PATCH", path`/notifications/${id}`, { ...options, body });
  }
  /** Stops whatever is not yet sent. */
  async cancel(id: string, options?: RequestOptions): Promise<api.Canceled> {
    return this.call("POST", path`/notifications/${id}/cancel`, { ...options, repeatable: true });
  }
  /** Stops whatever waits under a `replaceKey`, for the named users or for all. */
  async cancelByKey(input: api.CancelByKey, options?: RequestOptions): Promise<api.CanceledByKey> {
    refuseUndefined(input, "userIds");
    let canceled = 0;
    for (let more = true; more; ) {
      const step: api.CanceledByKey = await this.call("POST", "/notifications/cancel", { ...options, body: input });
      canceled += step.canceled;
      more = step.more;
    }
    return { canceled, more: false };
  }
  /** What became of it on each device. */
  deliveries(id: string, query?: Partial<api.DeliveryQuery>, options?: RequestOptions): List<api.Delivery> {
    return list(this.call, path`/notifications/${id}/deliveries`, { ...options, query });
  }
  /** Its skipped deliveries, counted by reason. */
  async skipped(id: string, options?: RequestOptions): Promise<api.SkipReasons> {
    return this.call("GET", path`/notifications/${id}/skipped`, options);
  }

  /** Why a user or a device did or did not get each one, and what holds their pushes back now. */
  trace(query: Partial<api.TraceQuery>, options?: RequestOptions): List<api.TraceItem, api.Trace> {
    return list(this.call, "/trace", { ...options, query });
  }

  private accept(route: string, body: object, options: SendOptions = {}): Promise<api.Accepted> {
    refuseUndefined(body, "to", "endpoint");
    return this.call("POST", route, {
      ...options,
      body,
      idempotencyKey: options.idempotencyKey ?? crypto.randomUUID(),
    });
  }
}

export class Audience extends Resource {
  /** The devices that a send would reach. */
  async count(body: api.CountInput = {}, options?: RequestOptions): Promise<api.AudienceCount> {
    return this.call("POST", "/audience/count", { ...options, body, repeatable: true });
  }
  /** A few of those devices. */
  async sample(body: api.SampleInput = {}, options?: RequestOptions): Promise<api.AudienceSample> {
    return this.call("POST", "/audience/sample", { ...options, body, repeatable: true });
  }
  /** The tags, topics and categories in use. */
  async labels(options?: RequestOptions): Promise<api.LabelsInUse> {
    return this.call("GET", "/labels", options);
  }
}

export class Schedules extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Schedule> {
    return list(this.call, "/schedules", { ...options, query });
  }
  async get(label: string, options?: RequestOptions): Promise<api.Schedule> {
    return this.call("GET", path`/schedules/${label}`, options);
  }
  /** Pauses or resumes it. */
  async update(label: string, body: api.EnabledInput, options?: RequestOptions): Promise<api.Schedule> {
    return this.call("PATCH", path`/schedules/${label}`, { ...options, body });
  }
  /** A recurring send to an audience, in each recipient's zone. */
  async put(label: string, body: api.ScheduleInput, options?: RequestOptions): Promise<api.Schedule> {
    refuseUndefined(body, "to", "endpoint");
    return this.call("PUT", path`/schedules/${label}`, { ...options, body });
  }
  async delete(label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/schedules/${label}`, options);
  }
  /** When a rule would fire. */
  async preview(
    body: Omit<api.PreviewInput, "count"> & { count?: number },
    options?: RequestOptions,
  ): Promise<api.Preview> {
    return this.call("POST", "/schedules/preview", { ...options, body, repeatable: true });
  }
}

export class DeadLetters extends Resource {
  list(query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.DeadLetter> {
    return list(this.call, "/dead-letters", { ...options, query });
  }
  async replay(id: string, options?: RequestOptions): Promise<api.Replayed> {
    return this.call("POST", path`/dead-letters/${id}/replay`, options);
  }
  /** Replays the oldest few. Call it again while `more` is true. */
  async replayAll(body: api.ReplayAll = {}, options?: RequestOptions): Promise<api.ReplayedAll> {
    refuseUndefined(body, "notificationId");
    return this.call("POST", "/dead-letters/replay", { ...options, body });
  }
}

export class Statistics extends Resource {
  async get(options?: RequestOptions): Promise<api.Stats> {
    return this.call("GET", "/stats", options);
  }
  async daily(query?: { days?: number }, options?: RequestOptions): Promise<api.DailyStats> {
    return this.call("GET", "/stats/daily", { ...options, query });
  }
}
